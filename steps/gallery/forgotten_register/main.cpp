// Two threads each add up a number of their own, over a home-made switch.
#include <cstdint>
#include <cstdio>

extern "C" void my_switch(void** from, void** to);

#if defined(__x86_64__)
constexpr int frame_slots = 8, return_slot = 6;
asm(R"(
        .pushsection .text
my_switch:
        push %r15; push %r14; push %r13; push %r12; push %rbp; push $0
        mov %rsp, (%rdi)
        mov (%rsi), %rsp
        pop %rcx; pop %rbp; pop %r12; pop %r13; pop %r14; pop %r15
        ret
        .popsection
)");
#elif defined(__aarch64__)
constexpr int frame_slots = 12, return_slot = 11;
asm(R"(
        .pushsection .text
my_switch:
        stp x29, x30, [sp, -16]!; stp x27, x28, [sp, -16]!; stp x25, x26, [sp, -16]!
        stp x23, x24, [sp, -16]!; stp x21, x22, [sp, -16]!; stp xzr, x20, [sp, -16]!
        mov x9, sp; str x9, [x0]
        ldr x9, [x1]; mov sp, x9
        ldp xzr, x20, [sp], 16; ldp x21, x22, [sp], 16; ldp x23, x24, [sp], 16
        ldp x25, x26, [sp], 16; ldp x27, x28, [sp], 16; ldp x29, x30, [sp], 16
        ret
        .popsection
)");
#endif

alignas(16) std::uintptr_t stack[8192];
void* saved_sp[2];
int current = 0;

[[gnu::noinline]] void yield() {
  current = 1 - current;
  my_switch(&saved_sp[1 - current], &saved_sp[current]);
}

volatile int amounts[2] = {1, 1000};

[[gnu::noinline]] int add_up() {
  const int amount = amounts[current];
  yield();
  return amount + amount;
}

void other_thread() {
  for (;;) std::printf("1000 + 1000 = %d\n", add_up());
}

int main() {
  std::uintptr_t* frame = stack + 8192 - frame_slots;
  frame[return_slot] = reinterpret_cast<std::uintptr_t>(other_thread);
  saved_sp[1] = frame;
  std::printf("1 + 1 = %d\n", add_up());
}
