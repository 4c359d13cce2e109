// each_pair is the macro in asm/jump_aarch64.S.
        .globl  weft_save
        .type   weft_save, %function
weft_save:
        mov     x9, sp
        str     x9, [x0]
        each_pair stp
        mov     w0, 0
        ret
        .size   weft_save, . - weft_save

        .globl  weft_restore
        .type   weft_restore, %function
weft_restore:
        mov     w1, 1
        b       weft_restore_with
        .size   weft_restore, . - weft_restore

        .globl  weft_restore_with
        .type   weft_restore_with, %function
weft_restore_with:
        cmp     w1, 0
        b.ne    go_back
        mov     w1, 1                   // 0 would look like the first return
go_back:
        each_pair ldp
        ldr     x9, [x0]
        mov     sp, x9
        mov     w0, w1
        ret
        .size   weft_restore_with, . - weft_restore_with
