"""Wrong edits of answers/04_x86_64.S."""

QUICK = 7

MISTAKES = [
    ("address 1: is a $ missing?", "mov     $1, %eax", "mov     1, %eax"),
    ("the second return must give 1", "mov     $1, %eax", "mov     $0, %eax"),
    ("the first return must give 0", "xor     %eax, %eax", ""),
    ("off by 8", "pop     %rcx\n        mov     %rsp, 0(%rdi)", "mov %rsp, 0(%rdi); pop %rcx"),
    ("must be kept in the buffer", "jmp     *8(%rdi)", "jmp     *-8(%rsp)"),
    ("r14 is not restored", "mov     24(%rdi), %r14", ""),
    ("the stack pointer is not restored", "mov     0(%rdi), %rsp", ""),
]
