#include <sys/resource.h>

#include <kernel_check.hpp>
#include <stacks.hpp>

using namespace check;

KERNEL_CHECK("a stack_size need not be a round number") {
  expecting("threads with odd sizes of stack to start and end");
  int started = 0;
  for (int i = 0; i < 16; ++i) {
    const int size = 40'000 + 16 * random_below(4000) + i;
    const auto look = [size, &started] {
      expect(reinterpret_cast<std::uintptr_t>(stack_here()) % 16 == 0,
             "with a stack_size of %d, the stack is misaligned", size);
      ++started;
    };
    spawn(look, false, size);
  }
  let_others_run();
  expect(started == 16, "16 threads were created, but %d started", started);
}

KERNEL_CHECK("with no memory for a stack, st_thread_create fails") {
  constexpr rlim_t gibibyte = 1 << 30;
  const rlimit limit = {4 * gibibyte, 4 * gibibyte};
  setrlimit(RLIMIT_AS, &limit);
  expecting("st_thread_create to return NULL when Linux refuses it memory");
  for (int i = 0; i < 5; ++i) {
    if (st_thread_create([](void* result) { return result; }, nullptr, 0, gibibyte)) continue;
    return expect_error(-1, ENOMEM, "st_thread_create with no memory");
  }
  fail("expected NULL, but st_thread_create made five stacks of 1 GiB within a limit of 4 GiB");
}
