// Takes the place of two functions in asm/jump_x86_64.S, and adds a third. The buffer's address
// arrives in rdi. Slot 0 is the stack pointer, slot 1 is where to go on, and the others are yours.
//
//   mov %rbx, 16(%rdi)    buffer slot 2 = rbx           mov 16(%rdi), %rbx   the reverse
//   lea 8(%rsp), %rax     rax = rsp + 8                 mov $1, %eax         the result is 1
//   mov (%rsp), %rax      rax = the top of the stack    jmp *8(%rdi)         goto where slot 1 says
//   cmp $5, %ecx          compares ecx with 5           jne skip             goto skip if unequal
//   skip:                 a label of your own           jmp skip             goto skip in any case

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

// void weft_restore_with(const Buffer* buffer, int value): `value` arrives in esi, half of rsi.
        .globl  weft_restore_with
        .type   weft_restore_with, @function
weft_restore_with:
        // TODO: the same, but with `value`, or with 1 if that is 0.
        ret
        .size   weft_restore_with, . - weft_restore_with
