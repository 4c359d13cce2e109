// Takes the place of weft_switch in asm/switch_x86_64.S.
//
//   push %rbx            rsp goes down by 8, and rbx is stored there      pop %rbx  undoes it
//   sub  $8, %rsp        makes room for one slot                          add $8, %rsp
//   mov  %rax, (%rbx)    *rbx = rax                                       mov (%rbx), %rax
//   stmxcsr (%rsp)       stores the float mode for float and double       ldmxcsr (%rsp)
//   fnstcw 4(%rsp)       and that of long double, 4 bytes further up      fldcw 4(%rsp)
//
// A name with a colon is a label: it names the address of the next instruction. Words that start
// with a dot are directives, notes to the assembler that make no code. Leave them as they are.
//
//   .globl           lets other files call the label
//   .type, .size     say that it is a function, and how long: a lone dot means "this address"
//   .cfi_startproc   marks its start for a debugger's backtrace, and .cfi_endproc its end

// void weft_switch(void** from, void** to): `from` arrives in rdi and `to` in rsi.
        .globl  weft_switch
        .type   weft_switch, @function
weft_switch:
        .cfi_startproc
        // TODO: push rbp, rbx, r12, r13, r14 and r15, then one slot for the float mode.

        // TODO: store the stack pointer in *from, and load it from *to.

        // TODO: take everything off the stack again.
        ret
        .cfi_endproc
        .size   weft_switch, . - weft_switch
