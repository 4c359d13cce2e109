// Takes the place of two functions in asm/jump_x86_64.S. The buffer's address arrives in rdi.
// Slot 0 is the stack pointer, slot 1 is where to go on, and the other slots are yours.
//
//   mov %rbx, 16(%rdi)    buffer slot 2 = rbx           mov 16(%rdi), %rbx   the reverse
//   lea 8(%rsp), %rax     rax = rsp + 8                 mov $1, %eax         the result is 1
//   mov (%rsp), %rax      rax = the top of the stack    jmp *8(%rdi)         go on where slot 1 says

// int weft_save(Buffer* buffer)
        .globl  weft_save
        .type   weft_save, @function
weft_save:
        // TODO: fill slots 0 and 1, store rbp, rbx and r12 to r15, and return 0.
        ret
        .size   weft_save, . - weft_save

// void weft_restore(const Buffer* buffer)
        .globl  weft_restore
        .type   weft_restore, @function
weft_restore:
        // TODO: make the weft_save that filled the buffer return again, with 1.
        ret
        .size   weft_restore, . - weft_restore
