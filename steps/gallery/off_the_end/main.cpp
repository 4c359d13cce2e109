// A thread does its work, and reaches its closing brace.
#include <cstdio>

#include <weft/context/context.hpp>

alignas(16) std::byte stack[64 * 1024];
weft::Context main_context, worker_context;

void worker(void* /*unused*/) {
  std::puts("worker: finished");
  std::fflush(stdout);
}

int main() {
  worker_context = weft::make_context(stack + sizeof stack, worker, nullptr);
  weft_switch(&main_context.stack_pointer, &worker_context.stack_pointer);
  std::puts("main: back again");
}
