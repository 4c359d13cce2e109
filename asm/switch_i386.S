// The switch, for 32-bit x86, in the form that most textbooks show. Only step 01 uses it.
//
//   sp + 40   to               -+  The arguments, which the caller pushed.
//   sp + 36   from             -+
//   sp + 32   return address   where the thread goes on
//   sp +  0   eight slots      edi, esi, ebp, (esp, ignored), ebx, edx, ecx, eax
//
// Only ebx, esi, edi and ebp need saving, but one instruction saves all eight.

        .text

// void weft_switch(void** from, void** to)
        .globl  weft_switch
        .type   weft_switch, @function
weft_switch:
        .cfi_startproc
        pushal                          // push all eight registers
        .cfi_adjust_cfa_offset 32
        .cfi_rel_offset %edi, 0
        .cfi_rel_offset %esi, 4
        .cfi_rel_offset %ebp, 8
        .cfi_rel_offset %ebx, 16
        mov     36(%esp), %eax          // from
        mov     40(%esp), %edx          // to
        mov     %esp, (%eax)            // *from = the stack pointer
        mov     (%edx), %esp            // the stack pointer = *to: now we are the other thread
        popal
        .cfi_adjust_cfa_offset -32
        .cfi_restore %edi
        .cfi_restore %esi
        .cfi_restore %ebp
        .cfi_restore %ebx
        ret
        .cfi_endproc
        .size   weft_switch, . - weft_switch

        .section .note.GNU-stack, "", @progbits
