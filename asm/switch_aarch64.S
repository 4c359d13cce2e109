// The switch, for aarch64.
//
// A thread that is not running is one number, its stack pointer. Everything else it needs in
// order to go on lies in 22 slots at that address:
//
//   sp + 168   x30           the link register: where the thread goes on
//   sp + 160   x29           the frame pointer
//   sp +  80   x19 ... x28   the registers that a called function must preserve
//   sp +  16   d8 ... d15    and the floating-point ones
//   sp +   8   (unused)      keeps sp a multiple of 16
//   sp +   0   float mode    rounding and the like: fpcr
//
// Lines that start with .cfi make no code. They tell a debugger where things are at each
// instruction, so that a backtrace is right even in the middle of the switch.

.macro save first, second, offset
        stp     \first, \second, [sp, \offset]
        .cfi_rel_offset \first, \offset
        .cfi_rel_offset \second, \offset + 8
.endm

.macro restore first, second, offset
        ldp     \first, \second, [sp, \offset]
        .cfi_restore \first
        .cfi_restore \second
.endm

        .text

// void weft_switch(void** from, void** to): `from` arrives in x0 and `to` in x1.
        .globl  weft_switch
        .type   weft_switch, %function
        .p2align 6
weft_switch:
        .cfi_startproc
        sub     sp, sp, 176
        .cfi_adjust_cfa_offset 176
        save    x29, x30, 160
        save    x27, x28, 144
        save    x25, x26, 128
        save    x23, x24, 112
        save    x21, x22, 96
        save    x19, x20, 80
        save    d14, d15, 64
        save    d12, d13, 48
        save    d10, d11, 32
        save    d8, d9, 16
        mrs     x9, fpcr
        str     x9, [sp]

        mov     x10, sp
        str     x10, [x0]               // *from = the stack pointer
        ldr     x10, [x1]
        mov     sp, x10                 // the stack pointer = *to: now we are the other thread

        ldr     x10, [sp]
        cmp     x9, x10
        b.eq    1f                      // writing fpcr can stall the processor, so only if needed
        msr     fpcr, x10
1:      restore d8, d9, 16
        restore d10, d11, 32
        restore d12, d13, 48
        restore d14, d15, 64
        restore x19, x20, 80
        restore x21, x22, 96
        restore x23, x24, 112
        restore x25, x26, 128
        restore x27, x28, 144
        restore x29, x30, 160
        add     sp, sp, 176
        .cfi_adjust_cfa_offset -176
        ret                             // jumps to the address in x30
        .cfi_endproc
        .size   weft_switch, . - weft_switch

// The trampoline: a new thread's first switch "returns" to weft_thread_start, which calls the
// function in x19 with the argument in x20. That function must never return.
        .type   weft_stack_bottom, %function
weft_stack_bottom:
        .cfi_startproc
        .cfi_undefined x30              // nobody called this frame, so a backtrace ends here
        nop                             // debuggers look at the byte before a return address
        .size   weft_stack_bottom, . - weft_stack_bottom

        .globl  weft_thread_start
        .type   weft_thread_start, %function
weft_thread_start:
        mov     x0, x20
        blr     x19
        brk     0
        .cfi_endproc
        .size   weft_thread_start, . - weft_thread_start

// The stack need not be executable. There is no .note.gnu.property on purpose: the switch does
// not move a guarded control stack, so no program that links it may claim to support one.
        .section .note.GNU-stack, "", %progbits
