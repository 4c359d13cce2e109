// No timer runs here. The checks raise each tick themselves, at the worst moment.
#include <csignal>
#include <cstring>

#include <check.hpp>
#include <weft/context/context.hpp>

// The step's yield goes through this, so a check sees each switch as it is made.
static void watched_switch(void** from, void** to);
#define weft_switch watched_switch  // NOLINT(readability-identifier-naming): the step's own name
// And allow_ticks through this, so that a tick can come at the last moment before it is too late.
static int watched_mask(int how, const sigset_t* signals, sigset_t* before);
#define sigprocmask watched_mask          // NOLINT(readability-identifier-naming): libc's name
#include <steps/03_time_slices/main.cpp>  // NOLINT(bugprone-suspicious-include): it has no header
#undef weft_switch
#undef sigprocmask

void withdraw(int amount);

namespace grading {  // so that no name here can clash with one of the answer's
namespace {

using check::expect;
using check::note;

bool watching_switches = false;
bool (*tick_before_mask)() = [] { return false; };
bool (*tick_in_paperwork)() = [] { return true; };
int clock_readings = 0;  // do_paperwork makes two

void tick() { std::raise(SIGALRM); }

bool ticks_are_allowed() {
  sigset_t held;
  sigprocmask(SIG_BLOCK, nullptr, &held);
  return !sigismember(&held, SIGALRM);
}

// Runs threads 2, 3 and perhaps 4 to their end.
void run(void (*first)(), void (*second)(), void (*third)() = nullptr,
         const char* expected = "each thread ends, and switches away for good") {
  unsetenv("WEFT_CLOCK");
  std::signal(SIGALRM, on_tick);
  allow_ticks(false);
  create(2, first, "first");
  create(3, second, "second");
  if (third) create(4, third, "third");
  check::expecting("%s", expected);
  while (pick_next() != current) yield();
}

void deposit_twice() {
  for (int i = 0; i < 2; ++i) note(static_cast<char>('0' + current)), deposit_safely();
}

constexpr const char* withdrawals_end = "withdraw yields until there is enough money, and returns";

void let_others_run() {
  const bool allowed = allow_ticks(false);
  yield();
  allow_ticks(allowed);
}

void withdraw_one() {
  withdraw(1);
  expect(balance >= 0,
         "two threads withdrew the same money: one ran between the other's last look "
         "at the balance and its taking");
  note('w');
}

// Two threads want one coin each, and the coins come one at a time.
void compete_for_coins() {
  run(
      withdraw_one, withdraw_one,
      [] {
        for (int coin = 0; coin < 2; ++coin) {
          for (int turn = 0; turn < 10; ++turn) let_others_run();
          expect(check::noted(coin == 0 ? "" : "w"),
                 "with %d deposited, %zu withdrawals of 1 were made", coin,
                 std::strlen(check::notes()));
          deposit_safely();
        }
      },
      withdrawals_end);
  expect(balance == 0, "two deposits and two withdrawals of 1 left a balance of %d", balance);
}

}  // namespace
}  // namespace grading

static int watched_mask(int how, const sigset_t* signals, sigset_t* before) {
  if (how == SIG_BLOCK && grading::ticks_are_allowed() && grading::tick_before_mask()) {
    grading::tick();
  }
  return sigprocmask(how, signals, before);
}

static void watched_switch(void** from, void** to) {
  if (grading::watching_switches && grading::ticks_are_allowed()) {
    check::expect(
        alive[from - saved_sp],
        "a thread ends with ticks let in: one in the middle of its last yield would lose track");
    check::fail(
        "yield is called with ticks let in: one in the middle of it would find `current` wrong, "
        "so hold them back around every yield");
  }
  weft_switch(from, to);
}

// do_paperwork watches the clock, so this puts a tick in the middle of every deposit.
extern "C" int clock_gettime(clockid_t /*clock*/, timespec* time) noexcept {
  *time = {++grading::clock_readings, 0};
  if (grading::tick_in_paperwork()) grading::tick();
  return 0;
}

namespace grading {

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

CHECK("two interrupted threads each keep their own errno") {
  const auto keep_own = [] {
    volatile int& error_number = errno;
    error_number = current;
    tick();
    expect(error_number == current,
           "a thread gets back the errno of another that was interrupted meanwhile: the two were "
           "saved in one place");
  };
  run(keep_own, keep_own);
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

CHECK("withdraw takes the money, after the paperwork") {
  balance = 5;
  const auto watch = [] {
    for (int turn = 0; turn < 20; ++turn) let_others_run();
    expect(!alive[2] || balance != 3,
           "withdraw(3) waits although the balance is exactly 3: an equal balance is enough");
  };
  run([] { withdraw(2), withdraw(3); }, watch, nullptr,
      "withdraw returns if the balance is the amount or more");
  expect(balance == 0, "withdrawing 2 and 3 from 5 left a balance of %d", balance);
  expect(clock_readings == 4, "two withdrawals called do_paperwork %d times", clock_readings / 2);
}

CHECK("withdraw waits for the money") {
  watching_switches = true;
  static int paid = 0;
  const auto take_two = [] {
    withdraw(2);
    expect(paid < 2 || balance != -2,
           "withdraw(2) waited for the balance to go from 0 to 2, and then left -2: it subtracts "
           "from the balance as it was before the wait");
    expect(balance >= 0,
           "withdraw takes more money than there is, instead of waiting until it has come: it must "
           "look at the balance again after every yield, and go on only when that is enough");
  };
  const auto pay_slowly = [] {
    for (int turn = 0; turn < 20; ++turn) {
      if (turn % 10 == 9) ++paid, deposit_safely();
      let_others_run();
    }
  };
  run(take_two, pay_slowly, nullptr, withdrawals_end);
  expect(balance == 0, "two deposits and a withdrawal of 2 left a balance of %d", balance);
}

CHECK("withdraw leaves ticks as it found them") {
  const auto both_ways = [] {
    for (const bool allowed : {true, false}) {
      allow_ticks(allowed);
      withdraw(1);
      expect(ticks_are_allowed() == allowed,
             "withdraw was called with ticks %s, and returned with them %s",
             allowed ? "let in" : "held back", allowed ? "held back" : "let in");
    }
  };
  run(both_ways, deposit_twice, nullptr, withdrawals_end);
}

CHECK("two threads never withdraw the same money") { compete_for_coins(); }

CHECK("no money is withdrawn twice if a tick comes just before ticks are held back") {
  tick_before_mask = [] { return true; };
  compete_for_coins();
}

CHECK("two waiting threads each get their own state of ticks back") {
  static int holder;  // the one that calls with ticks held back
  const auto take_one = [] {
    const bool allowed = current != holder;
    allow_ticks(allowed);
    withdraw(1);
    expect(ticks_are_allowed() == allowed,
           "one thread calls withdraw with ticks let in and one with them held back, and one "
           "returns with the other's state: the two were saved in one place");
  };
  for (holder = 2; holder <= 3; ++holder) run(take_one, take_one, deposit_twice, withdrawals_end);
}

}  // namespace grading
