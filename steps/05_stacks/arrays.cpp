// What is wrong with an array for a stack: an overflow runs on into whatever lies below it.
#include <cstdio>

#include <weft/context/context.hpp>

struct {
  volatile long savings[4096];
  alignas(16) std::byte stack[16 * 1024];
} memory;

void *main_sp, *diver_sp;

// Each level takes a little over 1 KiB of stack.
void dive(int levels) {
  volatile char ballast[1024];
  for (volatile char& byte : ballast) byte = 0;
  if (levels > 1) dive(levels - 1);
}

void diver_main(void*) {
  dive(20);
  weft_switch(&diver_sp, &main_sp);
}

void count_savings() {
  int intact = 0;
  for (const long account : memory.savings) intact += account == 100;
  printf("%d of 4096 accounts hold 100: %s\n", intact, intact == 4096 ? "all is well" : "robbed");
}

int main() {
  for (volatile long& account : memory.savings) account = 100;
  count_savings();

  std::byte* top = memory.stack + sizeof memory.stack;
  diver_sp = weft::make_context(top, diver_main, nullptr).stack_pointer;
  weft_switch(&main_sp, &diver_sp);
  printf("the thread finished, and nothing crashed\n");
  count_savings();
}
