"""Wrong edits of answers/01_x86_64.S. The wrong answers are model-written."""

QUICK = 18

MISTAKES = [
    ("address 8: is a $ missing?", "sub     $8", "sub     8"),
    ("crashes on address 8", "add     $8", "add     8"),
    ("crashes before it has stored", "%rsp, (%rdi)", "%rsp, (%rbx)"),
    ("r13 is not restored", "pop     %r13", "pop     %rcx"),
    ("rbx is not restored", "push    %rbx", "", "pop     %rbx", ""),
    ("r12 comes back with the value of r13",
     "pop     %r12\n        pop     %r13", "pop     %r13\n        pop     %r12"),
    ("r14 is destroyed", "push    %r14", "push    $7"),
    ("never stored in *from", "mov     %rsp, (%rdi)", "mov     %rsp, %rdi"),
    ("stays on the old stack", "mov     (%rsi), %rsp", ""),
    ("set to `to` itself", "mov     (%rsi), %rsp", "mov     %rsi, %rsp"),
    ("wrong way round", "%rsp, (%rdi)", "%rsp, (%rsi)", "(%rsi), %rsp", "(%rdi), %rsp"),
    ("*to is read before *from is written", "mov     %rsp, (%rdi)",
     "mov     (%rsi), %rax; mov %rsp, (%rdi)", "mov     (%rsi), %rsp", "mov %rax, %rsp"),
    ("off by 8: the switch takes less", "add     $8, %rsp", ""),
    ("off by 8: the switch takes more", "push    %r15", ""),
    ("mxcsr is not restored", "ldmxcsr (%rsp)", ""),
    ("x87 control word is not restored", "fldcw   4(%rsp)", ""),
    ("the saved frame is 72 bytes", "sub     $8", "sub     $16", "add     $8", "add     $16"),
    ("over its caller's variables", "push    %r15", "mov %r15, 8(%rsp); push %r15"),
    ("it was still computing", "ret\n", "1: jmp 1b\n"),
    ("has overlapped them", "fnstcw  4(", "fnstcw  2(", "fldcw   4(", "fldcw   2("),
    ("rbp comes back holding the float mode", "sub     $8, %rsp", "", "fnstcw  4(%rsp)",
     "fnstcw 4(%rsp); sub $8, %rsp", "ldmxcsr (%rsp)", "ldmxcsr 8(%rsp)", "fldcw   4(",
     "fldcw 12("),
]
