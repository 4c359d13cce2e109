// No timer runs here. The checks raise each tick themselves, at the worst moment.
#include <check.hpp>
#include <weft/context/context.hpp>

// The step's yield goes through this, so a check sees each switch as it is made.
static void watched_switch(void** from, void** to);
#define weft_switch watched_switch  // NOLINT(readability-identifier-naming): the step's own name
#include <steps/03_time_slices/main.cpp>  // NOLINT(bugprone-suspicious-include): it has no header
#undef weft_switch

namespace {

using check::expect;
using check::note;

bool watching_switches = false;

void tick() { std::raise(SIGALRM); }

bool ticks_are_allowed() {
  sigset_t held;
  sigprocmask(SIG_BLOCK, nullptr, &held);
  return !sigismember(&held, SIGALRM);
}

// Runs threads 2 and 3 to their end.
void run(void (*first)(), void (*second)()) {
  unsetenv("WEFT_CLOCK");
  allow_ticks(false);
  std::signal(SIGALRM, on_tick);
  create(2, first, "first");
  create(3, second, "second");
  check::expecting("each thread ends, is marked as not alive, and switches away for good");
  while (pick_next() != current) yield();
}

void deposit_twice() {
  for (int i = 0; i < 2; ++i) note(static_cast<char>('0' + current)), deposit_safely();
}

}  // namespace

static void watched_switch(void** from, void** to) {
  if (watching_switches && ticks_are_allowed()) {
    expect(alive[from - saved_sp],
           "a thread ends with ticks let in: one in the middle of its last yield would lose track");
    check::fail(
        "yield is called with ticks let in: one in the middle of it would find `current` wrong, "
        "so hold them back around every yield");
  }
  weft_switch(from, to);
}

// do_paperwork watches the clock, so this puts a tick in the middle of every deposit.
extern "C" int clock_gettime(clockid_t /*clock*/, timespec* time) noexcept {
  static time_t seconds = 0;
  *time = {++seconds, 0};
  tick();
  return 0;
}

CHECK("a new thread can be interrupted") {
  run([] { expect(ticks_are_allowed(), "a new thread starts with ticks held back, for ever"); },
      [] {});
}

CHECK("a tick lets the next thread run") {
  run([] { note('a'), tick(), note('c'); }, [] { note('b'); });
  expect(check::noted("abc"), "the tick did not switch to the other thread");
}

CHECK("every switch is made with ticks held back") {
  watching_switches = true;
  run([] {}, [] {});
  run(tick, tick);
  run(deposit_twice, deposit_twice);  // a thread may yield to wait, or for a tick that it put off
}

CHECK("the interrupted thread keeps its errno") {
  run(
      [] {
        volatile int& error_number = errno;
        error_number = EDOM;
        tick();
        expect(error_number == EDOM, "after a tick, the thread finds another thread's errno");
      },
      [] { errno = ERANGE; });
}

CHECK("no deposit is lost") {
  run(deposit_twice, deposit_twice);
  expect(balance > 0 && balance <= 4, "deposit_safely must make exactly one deposit");
  expect(balance == 4, "a tick got into the critical section: 4 deposits made a balance of %d",
         balance);
  expect(check::noted("2323"),
         "ticks stay shut out after the critical section, so the thread keeps the processor");
}

CHECK("critical sections nest") {
  run(
      [] {
        allow_ticks(false);
        deposit_safely();
        expect(!ticks_are_allowed(),
               "deposit_safely lets ticks in although its caller was holding them back");
      },
      [] {});
}
