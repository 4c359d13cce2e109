// Another order of registers, and a plain ret.
        .globl  weft_switch
weft_switch:
        push    %r15
        push    %r14
        push    %r13
        push    %r12
        push    %rbx
        push    %rbp
        sub     $8, %rsp
        stmxcsr (%rsp)
        fnstcw  4(%rsp)
        mov     %rsp, (%rdi)
        mov     (%rsi), %rsp
        ldmxcsr (%rsp)
        fldcw   4(%rsp)
        add     $8, %rsp
        pop     %rbp
        pop     %rbx
        pop     %r12
        pop     %r13
        pop     %r14
        pop     %r15
        ret
