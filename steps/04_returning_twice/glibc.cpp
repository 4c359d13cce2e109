// Why not use the C library's own jumps? `step04_glibc peek` and `step04_glibc time` show.
#include <ucontext.h>

#include <chrono>
#include <csetjmp>
#include <cstdio>
#include <cstring>

#include <weft/context/context.hpp>

#if defined(__x86_64__)
constexpr int sp_slot = 6;  // where glibc keeps the stack pointer in a jmp_buf
#elif defined(__aarch64__)
constexpr int sp_slot = 13;
#endif

void peek() {
  jmp_buf buffer;
  setjmp(buffer);
  const unsigned long stack = reinterpret_cast<unsigned long>(&buffer);
  const unsigned long saved = buffer[0].__jmpbuf[sp_slot];
  printf("the stack is near  0x%016lx\n", stack);
  printf("the jmp_buf says   0x%016lx: %s\n", saved,
         stack - saved < 4096 ? "the real stack pointer" : "scrambled");
}

alignas(16) std::byte other_stack[64 * 1024];

// `there_and_back` makes two switches.
void measure(const char* name, void (*there_and_back)()) {
  constexpr int trips = 50'000;
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < trips; ++i) there_and_back();
  const std::chrono::duration<double, std::nano> took = std::chrono::steady_clock::now() - start;
  printf("%-12s %6.1f ns a switch\n", name, took.count() / (2 * trips));
}

void time_weft_switch() {
  static void *mine, *other;
  const auto bounce = [](void*) {
    for (;;) weft_switch(&other, &mine);
  };
  other = weft::make_context(other_stack + sizeof other_stack, bounce, nullptr).stack_pointer;
  measure("weft_switch", [] { weft_switch(&mine, &other); });
}

void time_swapcontext() {
  static ucontext_t mine, other;
  const auto bounce = [] {
    for (;;) swapcontext(&other, &mine);
  };
  getcontext(&other);
  other.uc_stack.ss_sp = other_stack;
  other.uc_stack.ss_size = sizeof other_stack;
  makecontext(&other, bounce, 0);
  measure("swapcontext", [] { swapcontext(&mine, &other); });
}

int main(int argc, char** argv) {
  if (argc == 2 && strcmp(argv[1], "peek") == 0) {
    peek();
  } else if (argc == 2 && strcmp(argv[1], "time") == 0) {
    time_weft_switch();
    time_swapcontext();
  } else {
    fprintf(stderr, "usage: step04_glibc peek|time\n");
    return 2;
  }
}
