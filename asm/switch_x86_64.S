// The switch, for x86-64.
//
// A thread that is not running is one number, its stack pointer. Everything else it needs in
// order to go on lies in eight slots at that address:
//
//   sp + 56   return address   where the thread goes on
//   sp + 48   rbp              -+
//   sp + 40   rbx               |  The registers that a called function must preserve. The
//   sp + 32   r12               |  compiler expects any call to destroy the others, so they
//   sp + 24   r13               |  need no saving.
//   sp + 16   r14               |
//   sp +  8   r15              -+
//   sp +  0   float mode       rounding and the like: mxcsr at +0, the x87 control word at +4
//
// Lines that start with .cfi make no code. They tell a debugger where things are at each
// instruction, so that a backtrace is right even in the middle of the switch.

.macro save register
        push    \register
        .cfi_adjust_cfa_offset 8
        .cfi_rel_offset \register, 0
.endm

.macro restore register
        pop     \register
        .cfi_adjust_cfa_offset -8
        .cfi_restore \register
.endm

        .text

// void weft_switch(void** from, void** to): `from` arrives in rdi and `to` in rsi.
        .globl  weft_switch
        .type   weft_switch, @function
        .p2align 6
weft_switch:
        .cfi_startproc
        mov     (%rsp), %rax            // who called us; needed only at the very end
        save    %rbp
        save    %rbx
        save    %r12
        save    %r13
        save    %r14
        save    %r15
        sub     $8, %rsp
        .cfi_adjust_cfa_offset 8
        stmxcsr (%rsp)
        fnstcw  4(%rsp)

        mov     %rsp, (%rdi)            // *from = the stack pointer
        mov     (%rsi), %rsp            // the stack pointer = *to: now we are the other thread

        ldmxcsr (%rsp)
        fldcw   4(%rsp)
        add     $8, %rsp
        .cfi_adjust_cfa_offset -8
        restore %r15
        restore %r14
        restore %r13
        restore %r12
        restore %rbx
        restore %rbp

        // A lone `ret` would be correct. But the processor guesses that `ret` goes back to the
        // last `call`, and a wrong guess doubles the cost of the switch.
        cmp     (%rsp), %rax
        jne     1f
        ret
1:      pop     %rcx                    // pop and jmp do what ret does, with a better guess
        .cfi_adjust_cfa_offset -8
        .cfi_register %rip, %rcx
        jmp     *%rcx
        .cfi_endproc
        .size   weft_switch, . - weft_switch

// The trampoline: a new thread's first switch "returns" to weft_thread_start, which calls the
// function in r12 with the argument in r13. That function must never return.
        .type   weft_stack_bottom, @function
weft_stack_bottom:
        .cfi_startproc
        .cfi_undefined %rip             // nobody called this frame, so a backtrace ends here
        nop                             // debuggers look at the byte before a return address
        .size   weft_stack_bottom, . - weft_stack_bottom

        .globl  weft_thread_start
        .type   weft_thread_start, @function
weft_thread_start:
        mov     %r13, %rdi
        call    *%r12
        ud2
        .cfi_endproc
        .size   weft_thread_start, . - weft_thread_start

// The stack need not be executable. There is no .note.gnu.property on purpose: the switch does
// not move a shadow stack, so no program that links it may claim to support one.
        .section .note.GNU-stack, "", @progbits
