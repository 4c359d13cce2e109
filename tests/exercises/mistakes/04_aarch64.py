"""Wrong edits of answers/04_aarch64.S. The wrong answers are model-written."""

QUICK = 7

MISTAKES = [
    ("the second return must give 1", "mov     w0, 1", "mov     w0, 0"),
    ("the first return must give 0", "mov     w0, 0", ""),
    ("returns to its own caller", "br      x11", "ret"),
    ("the stack pointer is not restored", "mov     sp, x10", ""),
    ("x19 is in no slot", "x21, x20, x19", "x21, x20"),
    ("(buffer, 7) must make the save return 7, not 1", "csel    w0, w1, w0, ne", ""),
    ("(buffer, -3) must make the save return -3, not 1", "w0, ne", "w0, gt"),
    ("upper half", "cmp     w1, 0", "cmp x1, 0"),
    ("must give 1, not 99", "mov     w1, wzr", ""),
]
