// Save and restore in the style of setjmp and longjmp, for x86-64. Only step 04 uses them.
//
// A buffer is eight slots:  +0 stack pointer,  +8 where to go on,  +16 rbp, rbx, r12 ... r15.

        .text

// int weft_save(Buffer* buffer): `buffer` arrives in rdi, and the result leaves in eax.
        .globl  weft_save
        .type   weft_save, @function
weft_save:
        .cfi_startproc
        lea     8(%rsp), %rax           // the stack pointer as it will be once we have returned
        mov     %rax, 0(%rdi)
        mov     (%rsp), %rax            // the return address
        mov     %rax, 8(%rdi)
        mov     %rbp, 16(%rdi)
        mov     %rbx, 24(%rdi)
        mov     %r12, 32(%rdi)
        mov     %r13, 40(%rdi)
        mov     %r14, 48(%rdi)
        mov     %r15, 56(%rdi)
        mov     $0, %eax                // the first return: 0
        ret
        .cfi_endproc
        .size   weft_save, . - weft_save

// void weft_restore(const Buffer* buffer): makes the weft_save that filled it return again.
        .globl  weft_restore
        .type   weft_restore, @function
weft_restore:
        .cfi_startproc
        .cfi_undefined %rip             // it returns to nobody, so a backtrace ends here
        mov     16(%rdi), %rbp
        mov     24(%rdi), %rbx
        mov     32(%rdi), %r12
        mov     40(%rdi), %r13
        mov     48(%rdi), %r14
        mov     56(%rdi), %r15
        mov     $1, %eax                // the second return: 1
        mov     0(%rdi), %rsp
        jmp     *8(%rdi)
        .cfi_endproc
        .size   weft_restore, . - weft_restore

        .section .note.GNU-stack, "", @progbits
