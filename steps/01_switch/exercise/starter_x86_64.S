// Takes the place of weft_switch in asm/switch_x86_64.S.
//
//   push %rbx            rsp goes down by 8, and rbx is stored there      pop %rbx  undoes it
//   sub  $8, %rsp        makes room for one slot                          add $8, %rsp
//   mov  %rax, (%rbx)    *rbx = rax                                       mov (%rbx), %rax
//   stmxcsr (%rsp)       stores the rounding mode of float and double     ldmxcsr (%rsp)
//   fnstcw 4(%rsp)       and that of long double, 4 bytes further up      fldcw 4(%rsp)

// void weft_switch(void** from, void** to): `from` arrives in rdi and `to` in rsi.
        .globl  weft_switch
        .type   weft_switch, @function
weft_switch:
        .cfi_startproc
        // TODO: push rbp, rbx, r12, r13, r14 and r15, then one slot for the rounding modes.

        // TODO: store the stack pointer in *from, and load it from *to.

        // TODO: take everything off the stack again.
        ret
        .cfi_endproc
        .size   weft_switch, . - weft_switch
