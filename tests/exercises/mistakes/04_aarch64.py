"""Wrong edits of answers/04_aarch64.S."""

QUICK = 7

MISTAKES = [
    ("the second return must give 1", "mov     w0, 1", "mov     w0, 0"),
    ("the first return must give 0", "mov     w0, 0", ""),
    ("returns to its own caller", "br      x11", "ret"),
    ("the stack pointer is not restored", "mov     sp, x10", ""),
    ("x19 is not restored", "x21, x20, x19", "x21, x20"),
]
