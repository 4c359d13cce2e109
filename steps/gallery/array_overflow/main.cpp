// A thread that never mentions the balance runs on a stack that is an array.
#include <cstdio>

#include <weft/context/context.hpp>
#include <weft/stack/stack.hpp>

struct {
  char others[8192];
  int balance = 100;
  alignas(16) std::byte stack[4096];
} memory;
weft::Context main_context, worker_context;

void worker(void* /*unused*/) {
  volatile char page[6000];
  for (volatile char& each : page) each = 'x';
  weft_switch(&worker_context.stack_pointer, &main_context.stack_pointer);
}

int main() {
  std::byte* top = memory.stack + sizeof memory.stack;
  worker_context = weft::make_context(top, worker, nullptr);
  std::printf("before: the balance is %d\n", memory.balance);
  weft_switch(&main_context.stack_pointer, &worker_context.stack_pointer);
  std::printf("after: the balance is %d\n", memory.balance);
}
