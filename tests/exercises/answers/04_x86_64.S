// Another order of registers, and the return address by pop and jmp.
        .globl  weft_save, weft_restore, weft_restore_with
weft_save:
        pop     %rcx
        mov     %rsp, 0(%rdi)
        mov     %rcx, 8(%rdi)
        mov     %r15, 16(%rdi)
        mov     %r14, 24(%rdi)
        mov     %r13, 32(%rdi)
        mov     %r12, 40(%rdi)
        mov     %rbx, 48(%rdi)
        mov     %rbp, 56(%rdi)
        xor     %eax, %eax
        jmp     *%rcx
weft_restore:
        xor     %esi, %esi
weft_restore_with:
        mov     16(%rdi), %r15
        mov     24(%rdi), %r14
        mov     32(%rdi), %r13
        mov     40(%rdi), %r12
        mov     48(%rdi), %rbx
        mov     56(%rdi), %rbp
        mov     0(%rdi), %rsp
        mov     $1, %eax
        test    %esi, %esi
        cmovne  %esi, %eax
        jmp     *8(%rdi)
