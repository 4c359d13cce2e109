// Takes the place of weft_switch in asm/switch_aarch64.S, which has a diagram of the frame.
//
//   sub sp, sp, 176          makes room for the frame                add sp, sp, 176
//   stp x19, x20, [sp, 80]   stores two registers at sp + 80         ldp x19, x20, [sp, 80]
//   str x9, [x0]             *x0 = x9                                ldr x9, [x0]
//   mov x9, sp               sp can only be stored by way of another mov sp, x9
//   mrs x9, fpcr             reads the float mode                    msr fpcr, x9
//
// A name with a colon is a label: it names the address of the next instruction. Words that start
// with a dot are directives, notes to the assembler that make no code. Leave them as they are.
//
//   .globl           lets other files call the label
//   .type, .size     say that it is a function, and how long: a lone dot means "this address"
//   .cfi_startproc   marks its start for a debugger's backtrace, and .cfi_endproc its end

// void weft_switch(void** from, void** to): `from` arrives in x0 and `to` in x1.
        .globl  weft_switch
        .type   weft_switch, %function
weft_switch:
        .cfi_startproc
        // TODO: make the frame, and store x19 to x30, d8 to d15 and fpcr in it.

        // TODO: store the stack pointer in *from, and load it from *to.

        // TODO: load everything from the frame, and drop it.
        ret
        .cfi_endproc
        .size   weft_switch, . - weft_switch
