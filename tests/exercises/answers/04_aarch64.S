// Another order of registers, one at a time.
.macro  each verb
        add     x9, x0, 16
        .irp    name, d8, d9, d10, d11, d12, d13, d14, d15, x29, x28, x27, x26, x25, x24, x23, x22
        \verb   \name, [x9], 8
        .endr
        .irp    name, x21, x20, x19
        \verb   \name, [x9], 8
        .endr
.endm
        .globl  weft_save, weft_restore, weft_restore_with
weft_save:
        mov     x10, sp
        stp     x10, x30, [x0]
        each    str
        mov     w0, 0
        ret
weft_restore:
        mov     w1, wzr
weft_restore_with:
        each    ldr
        ldp     x10, x11, [x0]
        mov     sp, x10
        mov     w0, 1
        cmp     w1, 0
        csel    w0, w1, w0, ne
        br      x11
