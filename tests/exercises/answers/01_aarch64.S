// Another order of registers, pushed a pair at a time.
        .globl  weft_switch
weft_switch:
        stp     x29, x30, [sp, -16]!
        .irp    pair, "d8, d9", "d10, d11", "d12, d13", "d14, d15", "x19, x20", "x21, x22"
        stp     \pair, [sp, -16]!
        .endr
        stp     x23, x24, [sp, -16]!
        stp     x25, x26, [sp, -16]!
        stp     x27, x28, [sp, -16]!
        mrs     x9, fpcr
        str     x9, [sp, -16]!
        mov     x9, sp
        str     x9, [x0]
        ldr     x9, [x1]
        mov     sp, x9
        ldr     x9, [sp], 16
        msr     fpcr, x9
        ldp     x27, x28, [sp], 16
        ldp     x25, x26, [sp], 16
        ldp     x23, x24, [sp], 16
        .irp    pair, "x21, x22", "x19, x20", "d14, d15", "d12, d13", "d10, d11", "d8, d9"
        ldp     \pair, [sp], 16
        .endr
        ldp     x29, x30, [sp], 16
        ret
