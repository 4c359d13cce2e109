// Takes the place of two functions in asm/jump_aarch64.S. The buffer's address arrives in x0.
// Slot 0 is the stack pointer, slot 1 is where to go on, and the other slots are yours.
//
//   stp x19, x20, [x0, 24]   stores two registers in slots 3 and 4    ldp loads them
//   mov x9, sp               sp is stored by way of another register  mov sp, x9
//   mov w0, 1                the result is 1                          ret jumps to x30

// int weft_save(Buffer* buffer)
        .globl  weft_save
        .type   weft_save, %function
weft_save:
        // TODO: fill slots 0 and 1, store x19 to x29 and d8 to d15, and return 0.
        ret
        .size   weft_save, . - weft_save

// void weft_restore(const Buffer* buffer)
        .globl  weft_restore
        .type   weft_restore, %function
weft_restore:
        // TODO: make the weft_save that filled the buffer return again, with 1.
        ret
        .size   weft_restore, . - weft_restore
