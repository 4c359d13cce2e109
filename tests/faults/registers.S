// What machine_test.cpp cannot say in C++, since a compiler chooses its own registers.
        .text
        .globl  count_changed_registers, stack_misalignment
        .type   count_changed_registers, %function
        .type   stack_misalignment, %function

#ifdef __x86_64__

count_changed_registers:
        .irp    register, rbx, rbp, r12, r13, r14, r15
        push    %\register
        inc     %rdi
        mov     %rdi, %\register
        .endr
        push    %rdi
        call    *%rsi
        pop     %rdi
        xor     %eax, %eax
        .irp    register, r15, r14, r13, r12, rbp, rbx
        cmp     %rdi, %\register
        je      1f
        inc     %rax
1:      dec     %rdi
        pop     %\register
        .endr
        ret

stack_misalignment:
        lea     8(%rsp), %rax
        and     $15, %rax
        ret

#else

count_changed_registers:
        str     x30, [sp, -16]!
        .irp    register, x19, x20, x21, x22, x23, x24, x25, x26, x27, x28, x29
        str     \register, [sp, -16]!
        add     x0, x0, 1
        mov     \register, x0
        .endr
        .irp    register, d8, d9, d10, d11, d12, d13, d14, d15
        str     \register, [sp, -16]!
        add     x0, x0, 1
        fmov    \register, x0
        .endr
        str     x0, [sp, -16]!
        blr     x1
        ldr     x1, [sp], 16
        mov     x0, 0
        .irp    register, d15, d14, d13, d12, d11, d10, d9, d8
        fmov    x2, \register
        cmp     x1, x2
        cinc    x0, x0, ne
        sub     x1, x1, 1
        ldr     \register, [sp], 16
        .endr
        .irp    register, x29, x28, x27, x26, x25, x24, x23, x22, x21, x20, x19
        cmp     x1, \register
        cinc    x0, x0, ne
        sub     x1, x1, 1
        ldr     \register, [sp], 16
        .endr
        ldr     x30, [sp], 16
        ret

stack_misalignment:
        mov     x0, sp
        and     x0, x0, 15
        ret

#endif

        .section .note.GNU-stack, "", %progbits
