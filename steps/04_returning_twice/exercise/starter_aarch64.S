// Takes the place of two functions in asm/jump_aarch64.S, and adds a third. The buffer's address
// arrives in x0. Slot 0 is the stack pointer, slot 1 is where to go on, and the others are yours.
//
//   stp x19, x20, [x0, 24]   stores two registers in slots 3 and 4    ldp loads them
//   mov x9, sp               sp is stored by way of another register  mov sp, x9
//   mov w0, 1                the result is 1                          ret jumps to x30
//   cmp w9, 5                compares w9 with 5                       b.ne skip: goto if unequal
//   skip:                    a label of your own                      b skip: goto in any case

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

// void weft_restore_with(const Buffer* buffer, int value): `value` arrives in w1, half of x1.
        .globl  weft_restore_with
        .type   weft_restore_with, %function
weft_restore_with:
        // TODO: the same, but with `value`, or with 1 if that is 0.
        ret
        .size   weft_restore_with, . - weft_restore_with
