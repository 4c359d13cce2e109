"""Wrong edits of answers/01_aarch64.S. The wrong answers are model-written."""

QUICK = 18

MISTAKES = [
    ("x23 is not restored", "ldp     x23, x24", "ldp     x9, x24"),
    ("d8 is not restored", '"d10, d11", "d8, d9"', '"d10, d11", "d0, d9"'),
    ("x25 comes back with the value of x26", "ldp     x25, x26", "ldp     x26, x25"),
    ("the return address is not restored", "ldp     x29, x30", "ldp     x29, x9"),
    ("never stored in *from", "str     x9, [x0]", ""),
    ("stays on the old stack", "mov     sp, x9", ""),
    ("set to `to` itself", "ldr     x9, [x1]", "mov     x9, x1"),
    ("off by 16: the whole frame", "x30, [sp], 16", "x30, [sp]"),
    ("crashes before it has stored", "str     x9, [x0]", "str     x9, [x19]"),
    ("fpcr is not restored", "msr     fpcr, x9", ""),
    ("x27 is not saved", "stp     x27, x28", "stp     xzr, x28"),
    ("wrong way round", "str     x9, [x0]", "str     x9, [x1]", "ldr     x9, [x1]",
     "ldr     x9, [x0]"),
    ("the saved frame is 192 bytes", "x9, [sp, -16]!", "x9, [sp, -32]!", "x9, [sp], 16",
     "x9, [sp], 32"),
]
