#include <cfenv>

#include <kernel_check.hpp>

using namespace check;

namespace {

// On x86-64 there are two modes: fegetround reads that of long double, and a double uses the other.
bool rounds(int mode) {
  const volatile double one = 1;
  return std::fegetround() == mode && (one / 3 > 1.0 / 3) == (mode == FE_UPWARD);
}

}  // namespace

KERNEL_CHECK("each thread has its own rounding mode") {
  expecting("a thread to set its rounding mode and yield");
  spawn([] {
    std::fesetround(FE_UPWARD);
    st_thread_yield();
    expect(rounds(FE_UPWARD), "a thread lost its rounding mode in a yield");
    pass();
  });
  st_thread_yield();
  expect(rounds(FE_TONEAREST), "one thread's rounding mode has leaked into main");
  let_others_run();
  fail("main has yielded ten times, and the other thread has not had two turns");
}

KERNEL_CHECK("a thousand threads can exist at once") {
  expecting("1,000 threads to yield once each and end");
  const int count = 1000 + random_below(100);
  int finished = 0;
  for (int number = 0; number < count; ++number) {
    spawn([number, &finished] {
      const volatile int own = number;
      st_thread_yield();
      expect(own == number, "thread %d's local variable changed while it had yielded", number);
      ++finished;
    });
  }
  let_others_run();
  expect(finished == count, "%d threads were created, but %d finished", count, finished);
}

KERNEL_CHECK("a second st_init changes nothing") {
  expecting("a thread to outlast a second st_init");
  spawn([] { note('a'); });
  expect(st_init() == 0, "the second st_init did not return 0");
  let_others_run();
  expect_notes("a", "a thread that notes a was created before the second st_init");
}

KERNEL_CHECK("more seeded programs that create and yield") { run_random_programs(1, 20); }
