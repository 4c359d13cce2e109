"""Wrong edits of answers/04_x86_64.S. The wrong answers are model-written."""

QUICK = 10

MISTAKES = [
    ("address 1: is a $ missing?", "mov     $1, %eax", "mov     1, %eax"),
    ("the second return must give 1", "mov     $1, %eax", "mov     $0, %eax"),
    ("the first return must give 0", "xor     %eax, %eax", ""),
    ("off by 8", "pop     %rcx\n        mov     %rsp, 0(%rdi)", "mov %rsp, 0(%rdi); pop %rcx"),
    ("must be taken from slot 1", "jmp     *8(%rdi)", "jmp     *-8(%rsp)"),
    ("r14 is not restored", "mov     24(%rdi), %r14", ""),
    ("the stack pointer is not restored", "mov     0(%rdi), %rsp", ""),
    ("what the stack pointer points at", "mov     %rsp, 0(%rdi)",
     "mov (%rsp), %rdx; mov %rdx, 0(%rdi)"),
    ("(buffer, 7) must make the save return 7, not 1", "cmovne  %esi, %eax", ""),
    ("(buffer, -3) must make the save return -3, not 1: only 0", "cmovne", "cmovg"),
    ("(buffer, 0) must make the save return 1, not 0", "cmovne", "mov", "xor     %esi, %esi",
     "mov $1, %esi"),
    ("upper half", "test    %esi, %esi", "test %rsi, %rsi"),
    ("must give 1, not 99: weft_restore has no second", "xor     %esi, %esi", ""),
    ("on top of the restored stack", "jmp     *8(%rdi)", "ret"),
    ("slot 1 holds a variable", "mov     %rcx, 8(%rdi)", "mov (%rsp), %rdx; mov %rdx, 8(%rdi)"),
    ("r15 is in no slot", "mov     %r14, 24(%rdi)", "mov %r14, 16(%rdi)", "mov     24(%rdi), %r14",
     "mov 16(%rdi), %r14"),
    ("writes to slot 6", "mov     48(%rdi), %rbx", "mov %rbx,48(%rdi)"),
    ("jumps to the stack pointer", "jmp     *8(%rdi)", "jmp *(%rdi)"),
    ("the wrong way round", "cmovne", "cmove"),
    ("only the lower 32 bits", "mov     48(%rdi), %rbx", "mov 48(%rdi),%ebx"),
    ("only the lower 32 bits of rbx", "xor     %esi, %esi",
     "xor %esi, %esi; mov 48(%rdi), %rbx; jmp 1f", "mov     48(%rdi), %rbx", "",
     "weft_restore_with:", "weft_restore_with: mov 48(%rdi), %ebx; 1:"),
    ("crashed on a bad address", "cmovne  %esi, %eax", "cmovne  (%rsi), %eax"),
]
