// A thread on a hand-made stack prints two numbers.
#include <cstdio>

#include <weft/context/context.hpp>

alignas(16) std::byte stack[64 * 1024];
weft::Context main_context, worker_context;

void worker(void* /*unused*/) {
  alignas(16) double numbers[2] = {2, 0.5};
  std::printf("an array that is aligned to 16 is at %p\n", static_cast<void*>(numbers));
  std::fflush(stdout);
  std::printf("half is %.1f\n", numbers[1]);
  weft_switch(&worker_context.stack_pointer, &main_context.stack_pointer);
}

int main() {
  std::byte* top = stack + sizeof stack - 8;  // the last slot of the array
  worker_context = weft::make_context(top, worker, nullptr);
  weft_switch(&main_context.stack_pointer, &worker_context.stack_pointer);
  std::puts("done");
}
