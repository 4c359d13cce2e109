        .globl  weft_save
        .type   weft_save, @function
weft_save:
        lea     8(%rsp), %rax
        mov     %rax, 0(%rdi)
        mov     (%rsp), %rax
        mov     %rax, 8(%rdi)
        mov     %rbp, 16(%rdi)
        mov     %rbx, 24(%rdi)
        mov     %r12, 32(%rdi)
        mov     %r13, 40(%rdi)
        mov     %r14, 48(%rdi)
        mov     %r15, 56(%rdi)
        mov     $0, %eax
        ret
        .size   weft_save, . - weft_save

        .globl  weft_restore
        .type   weft_restore, @function
weft_restore:
        mov     $1, %esi
        jmp     weft_restore_with
        .size   weft_restore, . - weft_restore

        .globl  weft_restore_with
        .type   weft_restore_with, @function
weft_restore_with:
        mov     %esi, %eax
        cmp     $0, %eax
        jne     go_back
        mov     $1, %eax                // 0 would look like the first return
go_back:
        mov     16(%rdi), %rbp
        mov     24(%rdi), %rbx
        mov     32(%rdi), %r12
        mov     40(%rdi), %r13
        mov     48(%rdi), %r14
        mov     56(%rdi), %r15
        mov     0(%rdi), %rsp
        jmp     *8(%rdi)
        .size   weft_restore_with, . - weft_restore_with
