// Save and restore in the style of setjmp and longjmp, for aarch64. Only step 04 uses them.
//
// A buffer is 21 slots:  +0 stack pointer,  +8 where to go on,  +16 x29,  +24 x19 ... x28,
// +104 d8 ... d15.

// Applies `operation`, stp to store or ldp to load, to each pair of preserved registers.
.macro each_pair operation
        \operation x30, x29, [x0, 8]
        \operation x19, x20, [x0, 24]
        \operation x21, x22, [x0, 40]
        \operation x23, x24, [x0, 56]
        \operation x25, x26, [x0, 72]
        \operation x27, x28, [x0, 88]
        \operation d8, d9, [x0, 104]
        \operation d10, d11, [x0, 120]
        \operation d12, d13, [x0, 136]
        \operation d14, d15, [x0, 152]
.endm

        .text

// int weft_save(Buffer* buffer): `buffer` arrives in x0, and the result leaves in w0.
        .globl  weft_save
        .type   weft_save, %function
        .p2align 2
weft_save:
        .cfi_startproc
        mov     x9, sp
        str     x9, [x0]
        each_pair stp
        mov     w0, 0                   // the first return: 0
        ret
        .cfi_endproc
        .size   weft_save, . - weft_save

// void weft_restore(const Buffer* buffer): makes the weft_save that filled it return again.
        .globl  weft_restore
        .type   weft_restore, %function
weft_restore:
        .cfi_startproc
        .cfi_undefined x30              // it returns to nobody, so a backtrace ends here
        each_pair ldp
        ldr     x9, [x0]
        mov     sp, x9
        mov     w0, 1                   // the second return: 1
        ret                             // jumps to the address in x30
        .cfi_endproc
        .size   weft_restore, . - weft_restore

        .section .note.GNU-stack, "", %progbits
