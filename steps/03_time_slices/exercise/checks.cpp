// No timer runs here. The checks raise each tick themselves, at the worst moment.
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include <check.hpp>
#include <weft/context/context.hpp>

// The balance has pages to itself, so that a tick can come at any use of it.
// NOLINTNEXTLINE(readability-redundant-declaration): it places the step's variable
[[gnu::section("balance_pages"), gnu::aligned(65536)]] extern volatile int balance;
asm(".pushsection balance_pages, 1, \"aw\"; .balign 65536; .popsection");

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
void (*on_withdrawals_paperwork)() = nullptr;
int clock_readings = 0;  // do_paperwork makes two

int turns_given_up[max_threads];
int paperwork_switches = 0;       // made in the middle of do_paperwork
const char* inside[max_threads];  // the function of the answer's that each thread is in
bool finished[max_threads];       // its function has returned

void within(const char* name, void (*function)()) {
  const int self = current;
  const char* outer = std::exchange(inside[self], name);
  function();
  inside[self] = outer;
}

void tick() {
  const int self = current, before = switches;
  within("on_tick", [] { std::raise(SIGALRM); });
  expect(current == self || switches != before,
         "on_tick changes `current` without a switch: it must call yield, which does both");
}
void deposit_one() { within("deposit_safely", deposit_safely); }

void take(int amount) {
  static int wanted;
  wanted = amount;
  within("withdraw", [] { withdraw(wanted); });
}

void explain(check::Trouble trouble) {
  const char* place = inside[current];
  if (trouble == check::Trouble::loop && place && switches < 1000) {
    check::fail(
        "%s goes round a loop without a yield, so no other thread can run and change what it waits "
        "for: it must yield each time round, and not count on a tick",
        place);
  }
  for (int n = 2; trouble == check::Trouble::loop && n < max_threads; ++n) {
    expect(!alive[n] || !finished[n],
           "a thread whose function has returned is still `alive`, and is picked for ever: "
           "thread_main must clear that before its last yield");
    expect(!alive[n] || !inside[n],
           "%s goes on yielding for ever, with a balance of %d and nothing more to come: it must "
           "go on as soon as `balance`, read afresh after each yield, is enough, and keep nobody "
           "from depositing while it waits",
           inside[n], balance);
  }
  if (trouble != check::Trouble::crash || !finished[current]) return;
  expect(!alive[current],
         "thread_main returns into nothing, since its thread is still `alive` and so is picked "
         "again: clear that, for the thread that is `current` now, before the last yield");
  check::fail(
      "thread_main returns into nothing: it has no caller, so it must end with a yield, after "
      "`alive` is cleared");
}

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
  static void (*bodies[max_threads])();
  bodies[2] = first, bodies[3] = second, bodies[4] = third;
  const auto body = [] {
    const int self = current;
    expect(alive[self],
           "thread_main clears `alive` before the thread's function has run, so after one tick it "
           "would never be picked again");
    expect(!finished[self], "thread_main calls the thread's function again after it has returned");
    bodies[self]();
    finished[self] = true;
  };
  const int last = third ? 4 : 3;
  for (int n = 2; n <= last; ++n) finished[n] = false, create(n, body, "thread");
  check::expecting("%s", expected);
  check::on_trouble(explain);
  while (pick_next() != current) yield();
  for (int n = 2; n <= last; ++n) {
    expect(finished[n],
           "a thread stops being `alive` although its function has not run to its end: thread_main "
           "must call `functions[current]`, and nothing else may end a thread");
  }
}

void deposit_twice() { deposit_one(), deposit_one(); }

constexpr const char* withdrawals_end = "withdraw yields until there is enough money, and returns";

void let_others_run() {
  const bool allowed = allow_ticks(false);
  yield();
  allow_ticks(allowed);
}

void protect_balance(int how) { mprotect(const_cast<int*>(&balance), getpagesize(), how); }

// Has the next signal of this number call `then`, in place of ending the check. A tick that it
// raises comes when the handler has returned, or later if ticks are held back at that place.
template <int Number>
void intercept(void (*then)(ucontext_t&)) {
  static struct sigaction usual;
  static void (*handler)(ucontext_t&);
  handler = then;
  struct sigaction action = {};
  sigaddset(&action.sa_mask, SIGALRM);
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = [](int, siginfo_t*, void* context) {
    sigaction(Number, &usual, nullptr);
    handler(*static_cast<ucontext_t*>(context));
  };
  sigaction(Number, &action, &usual);
}

void tick_before_next_store() {
  intercept<SIGSEGV>(
      [](ucontext_t&) { protect_balance(PROT_READ | PROT_WRITE), std::raise(SIGALRM); });
  protect_balance(PROT_READ);
}

// Only x86-64 lets a program stop itself after one instruction.
void tick_after_next_look() {
#if defined(__x86_64__)
  constexpr greg_t single_step = 0x100;
  intercept<SIGSEGV>([](ucontext_t& at_look) {
    protect_balance(PROT_READ | PROT_WRITE);
    at_look.uc_mcontext.gregs[REG_EFL] |= single_step;
    intercept<SIGTRAP>([](ucontext_t& after) {
      after.uc_mcontext.gregs[REG_EFL] &= ~single_step;
      std::raise(SIGALRM);
    });
  });
  protect_balance(PROT_NONE);
#endif
}

void expect_tick_to_switch(const char* when) {
  const int before = switches;
  tick();
  expect(switches != before,
         "%s, a tick does not let the next thread run: a critical section must end before its "
         "thread yields or returns",
         when);
}

void withdraw_one() {
  take(1);
  expect(balance >= 0,
         "two threads withdrew the same money: the look that finds enough and the taking must be "
         "in one critical section, with no yield and no tick let in between, not even during "
         "do_paperwork");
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
                 "with %d deposited and two threads waiting, %zu withdrawals of 1 were made: each "
                 "must look at the balance after every yield, and go on exactly when it is enough",
                 coin, std::strlen(check::notes()));
          deposit_one();
        }
      },
      withdrawals_end);
  expect(balance == 0,
         "two deposits and two withdrawals of 1 left a balance of %d: each must change the balance "
         "once, by its own amount, reading and writing it in one critical section",
         balance);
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
  const auto self = from - saved_sp;
  ++grading::turns_given_up[self];
  if (grading::watching_switches && grading::ticks_are_allowed()) {
    check::expect(!grading::finished[self],
                  "a thread ends with ticks let in: one in the middle of its last yield would lose "
                  "track, so thread_main must hold them back again after the thread's function");
    check::fail(
        "in %s, yield is called with ticks let in: one in the middle of it would find `current` "
        "wrong, so they must be held back at every yield",
        grading::inside[self] ? grading::inside[self] : "thread_main");
  }
  weft_switch(from, to);
}

// do_paperwork watches the clock, so this puts a tick in the middle of every deposit.
extern "C" int clock_gettime(clockid_t /*clock*/, timespec* time) noexcept {
  *time = {++grading::clock_readings, 0};
  const int before = switches;
  const char* place = grading::inside[current];
  const bool withdrawing = place && std::strcmp(place, "withdraw") == 0;
  if (withdrawing && grading::on_withdrawals_paperwork) grading::on_withdrawals_paperwork();
  if (grading::tick_in_paperwork()) grading::tick();
  grading::paperwork_switches += switches != before;
  return 0;
}

namespace grading {

CHECK("a new thread can be interrupted") {
  const auto look = [] {
    expect(ticks_are_allowed(),
           "a new thread starts with ticks held back, for ever: whoever switched to it was holding "
           "them, so every thread_main must let them in before it calls the thread's function");
  };
  run(look, look);
}

CHECK("a tick lets the next thread run") {
  run([] { note('a'), tick(), note('c'); }, [] { note('b'); });
  expect(check::noted("abc"), "the tick did not switch to the other thread: on_tick must yield");
  expect(turns_given_up[2] == 2,
         "a thread that got one tick gave up the processor %d times, its end included: on_tick "
         "must yield once, and thread_main only at the end",
         turns_given_up[2]);
}

CHECK("a tick switches away from any thread") {
  const auto ticked = [] {
    const int before = switches;
    tick();
    expect(switches != before,
           "a tick in thread %d does not switch: on_tick must yield, whichever thread is running",
           current);
  };
  run(ticked, ticked, ticked);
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
        expect(error_number != ERANGE,
               "after a tick, the thread finds another thread's errno: all threads share one, so "
               "on_tick must save it before its yield, and put it back after");
        expect(error_number == EDOM,
               "on_tick changes errno to %d: it must put back, after its yield, the value that it "
               "found",
               error_number);
      },
      [] { errno = ERANGE; });
}

CHECK("an errno of 0 is kept too") {
  run(
      [] {
        volatile int& error_number = errno;
        error_number = 0;
        tick();
        expect(error_number == 0,
               "errno was 0 before a tick, and is %d after it: on_tick must put back whatever it "
               "found",
               error_number);
      },
      [] { errno = ERANGE; });
}

CHECK("two interrupted threads each keep their own errno") {
  const auto keep_own = [] {
    volatile int& error_number = errno;
    error_number = 1000 + current;
    tick();
    expect(error_number == 1000 + current,
           "a thread does not get its own errno back when another was interrupted meanwhile: each "
           "on_tick must put back the whole int that it found itself, kept where no other thread's "
           "can overwrite it");
  };
  run(keep_own, keep_own, keep_own);
}

CHECK("deposit_safely makes one deposit, and leaves ticks let in") {
  tick_in_paperwork = [] { return false; };
  run(
      [] {
        deposit_one();
        expect(clock_readings == 2,
               "deposit_safely calls deposit %d times, but must call it exactly once",
               clock_readings / 2);
        expect(balance == 1, "one deposit_safely makes the balance %d: only deposit may change it",
               balance);
        expect(ticks_are_allowed(),
               "deposit_safely was called with ticks let in, and returns with them held back, so "
               "the thread keeps the processor: it must leave them as it found them, which is what "
               "its first allow_ticks returns");
        expect_tick_to_switch("after deposit_safely has returned");
      },
      [] {});
}

CHECK("a tick that was put off leaves the next thread open to ticks") {
  run(deposit_one, [] {
    if (clock_readings == 2) expect_tick_to_switch("after another thread's deposit");
  });
}

CHECK("no deposit is lost") {
  run(deposit_twice, deposit_twice);
  expect(balance == 4 || paperwork_switches == 0,
         "a tick got into the critical section, and another thread ran in the middle of deposit: 4 "
         "deposits made a balance of %d. Ticks must be held back, by allow_ticks(false), from "
         "before deposit begins until it has returned",
         balance);
  expect(balance == 4,
         "4 calls of deposit_safely, with a tick in each, made a balance of %d: each must call "
         "deposit once, and change nothing else",
         balance);
  expect(turns_given_up[2] > 2,
         "a tick that came during the deposit never leads to a switch, so the thread keeps the "
         "processor: it must be put off until the critical section ends, not dropped");
}

CHECK("critical sections nest") {
  run(
      [] {
        allow_ticks(false);
        deposit_safely();
        expect(switches == 1 || ticks_are_allowed(),
               "deposit_safely yields although its caller is holding ticks back, which lets other "
               "threads into the caller's critical section");
        expect(!ticks_are_allowed(),
               "deposit_safely lets ticks in although its caller was holding them back: it must "
               "leave them as it found them, which is not always `true`");
        expect(balance == 1,
               "called with ticks held back, deposit_safely makes %d deposits: it must call "
               "deposit once, however it finds them",
               balance);
      },
      [] {});
}

CHECK("each deposit leaves ticks as that call found them") {
  run(
      [] {
        for (const bool allowed : {true, false, true}) {
          allow_ticks(allowed);
          deposit_one();
          expect(ticks_are_allowed() == allowed,
                 "after other calls of deposit_safely, one does not leave ticks as it found them: "
                 "each call must put back its own state, not one that an earlier call found, or "
                 "another thread's");
        }
      },
      deposit_twice);
}

CHECK("a tick that was put off arrives only once") {
  const auto deposit_again = [] {
    deposit_one();
    tick_in_paperwork = [] { return false; };
    allow_ticks(false);
    const int before = switches;
    deposit_one();
    expect(switches == before,
           "after a deposit with a tick in it, the next one yields with no tick, although its "
           "caller holds ticks back: a tick that was put off must arrive once, and be forgotten");
  };
  run(deposit_again, [] {});
}

CHECK("withdraw takes the money, and does the paperwork") {
  tick_in_paperwork = [] { return false; };
  static int amount;
  const auto take_at_once = [] {
    amount = balance == 5 ? 2 : 3;
    const int before = balance;
    clock_readings = 0;
    take(amount);
    expect(balance != before,
           "withdraw(%d) returns with the balance still %d: that is enough, so it must subtract "
           "`amount` from `balance`",
           amount, before);
    expect(balance == before - amount,
           "withdraw(%d) takes the balance from %d to %d: it must subtract `amount`, once", amount,
           before, balance);
    expect(clock_readings == 2,
           "a withdrawal called do_paperwork %d times, but must call it once, even if it need not "
           "wait",
           clock_readings / 2);
    amount = 0;
  };
  const auto watch = [] {
    expect(amount == 0 || clock_readings == 0,
           "withdraw yields after it has begun its paperwork, which lets other threads at the "
           "money: from its last look at the balance until it returns, it must not");
    expect(amount != 3,
           "withdraw(3) waits although the balance is exactly 3: an equal balance is enough");
    expect(amount == 0,
           "withdraw(2) yields although the balance is 5: it must look first, and yield only while "
           "the balance is less than `amount`");
  };
  balance = 5;
  for (int round = 0; round < 2; ++round) run(take_at_once, watch, nullptr, withdrawals_end);
}

CHECK("withdraw waits for the money") {
  watching_switches = true;
  static int paid = 0;
  static int papers = 0, early_papers = 0;
  on_withdrawals_paperwork = [] { ++papers, early_papers += paid < 2; };
  tick_in_paperwork = [] { return false; };
  const auto take_two = [] {
    take(2);
    expect(paid == 2 || balance < 0,
           "withdraw gives up and returns when the balance is too low, but must yield until the "
           "money has come, and then take it");
    expect(turns_given_up[2] > 0,
           "withdraw takes more money than there is, instead of waiting until it has come: it "
           "never yields, but must for as long as the balance is less than `amount`");
    expect(paid > 0,
           "withdraw yields, but then takes more money than there is: it may go on only when the "
           "balance, looked at again after every yield, is enough");
    expect(paid == 2,
           "withdraw(2) stops waiting when the balance is 1, and makes it negative: it must wait "
           "for the whole `amount`");
    expect(balance != -2,
           "withdraw(2) waited for the balance to go from 0 to 2, and then left -2: it must "
           "subtract once, from the balance as it is then, not as it was before the wait");
    expect(early_papers == 0,
           "withdraw calls do_paperwork before the money has come: that belongs after the wait, "
           "and only once");
    expect(papers == 2, "a withdrawal that had to wait called do_paperwork %d times, not once",
           papers / 2);
  };
  const auto pay_slowly = [] {
    for (int turn = 0; turn < 20; ++turn) {
      expect(balance >= 0 || finished[2],
             "another thread sees a negative balance before withdraw has returned: it must wait "
             "until there is enough, and only then take it");
      expect(paid != 1 || balance == 1 || finished[2],
             "withdraw(2) changes a balance of 1 while it waits: it must take nothing until the "
             "whole `amount` is there");
      if (turn % 10 == 9) ++paid, deposit_one();
      let_others_run();
    }
  };
  run(take_two, pay_slowly, nullptr, withdrawals_end);
  expect(balance == 0,
         "two deposits and a withdrawal of 2 left a balance of %d: after its wait, withdraw must "
         "subtract `amount` once from the balance as it is then",
         balance);
}

CHECK("a wait of any length ends as soon as there is enough, or more") {
  tick_in_paperwork = [] { return false; };
  static int turns;
  const auto pay_late = [] {
    for (int turn = 0; turn < turns; ++turn) let_others_run();
    expect(balance == 0 && !finished[2],
           "withdraw stops waiting within %d turns, although no money has come: it must yield for "
           "as long as the balance is too low, with no limit",
           turns);
    balance = 5;
    let_others_run();
    expect(balance == 3,
           "withdraw(2) was waiting, the balance became 5, and after its next turn that is %d: it "
           "must look after every yield, and take `amount` as soon as there is that much or more",
           balance);
    balance = 0;
  };
  for (const int length : {0, 1, 2, 1500}) {
    turns = length;
    run([] { take(2); }, pay_late, nullptr, withdrawals_end);
  }
}

CHECK("other threads can be interrupted while one waits") {
  const auto pay = [] {
    expect_tick_to_switch("while another thread waits in withdraw");
    deposit_one();
  };
  run([] { take(1); }, pay, nullptr, withdrawals_end);
}

CHECK("withdraw leaves ticks as it found them") {
  tick_in_paperwork = [] { return false; };
  const auto both_ways = [] {
    for (const bool allowed : {true, false}) {
      allow_ticks(allowed);
      take(1);
      expect(
          ticks_are_allowed() == allowed,
          "withdraw was called with ticks %s, and returned with them %s: every way out must leave "
          "them as this call found them, which is what its first allow_ticks(false) returns",
          allowed ? "let in" : "held back", allowed ? "held back" : "let in");
    }
  };
  run(both_ways, deposit_twice, nullptr, withdrawals_end);
  balance = 2;  // and when it need not wait
  run(
      both_ways, [] {}, nullptr, withdrawals_end);
}

CHECK("withdraw does the same however it finds the ticks") {
  tick_in_paperwork = [] { return false; };
  static bool allowed;
  const auto take_two = [] {
    const char* state = allowed ? "let in" : "held back";
    const char* path = balance < 2 ? "has to wait" : "need not wait";
    allow_ticks(allowed);
    clock_readings = 0;
    take(2);
    expect(balance == 0 && clock_readings == 2,
           "withdraw(2), which finds ticks %s and %s, leaves a balance of %d after %d calls of "
           "do_paperwork: in every case it must wait for the money, take it, and call that once",
           state, path, balance, clock_readings / 2);
    expect(ticks_are_allowed() == allowed,
           "withdraw finds ticks %s and %s, and does not leave them so: every way out must put "
           "back what this call found",
           state, path);
  };
  for (const int at_first : {2, 0}) {
    for (const bool let_in : {true, false}) {
      balance = at_first, allowed = let_in;
      run(
          take_two, [] { balance = finished[2] ? 0 : 2; }, nullptr, withdrawals_end);
    }
  }
}

CHECK("any amount that is there is withdrawn at once") {
  tick_in_paperwork = [] { return false; };
  run(
      [] {
        for (const int amount : {1, 0, 2'000'000'000}) {
          balance = amount;
          clock_readings = 0;
          check::expecting("withdraw(%d) returns at once, when that is just the balance", amount);
          take(amount);
          expect(balance == 0 && clock_readings == 2,
                 "withdraw(%d) from a balance of as much leaves %d, after %d calls of "
                 "do_paperwork: whatever the amount, it must take it all, and call that once",
                 amount, balance, clock_readings / 2);
        }
        expect_tick_to_switch("after withdraw has returned");
      },
      [] {
        while (alive[2]) let_others_run();
      });
}

CHECK("a tick during a withdrawal arrives, when the caller lets it") {
  const auto both_ways = [] {
    for (const bool allowed : {true, false}) {
      balance = 1;
      allow_ticks(allowed);
      const int before = switches;
      take(1);
      expect(!allowed || switches != before,
             "a tick that came during withdraw never leads to a switch: it must be put off until "
             "the critical section ends, not dropped");
      expect(
          allowed || switches == before,
          "withdraw lets another thread run although the money is there and its caller holds "
          "ticks back: it must not let them in, even for a while, nor yield unless it must wait");
    }
  };
  run(
      both_ways, [] {}, nullptr, withdrawals_end);
}

CHECK("a deposit that comes during a withdrawal is kept") {
  balance = 1;
  run([] { take(1); }, deposit_one, nullptr, withdrawals_end);
  expect(balance == 1,
         "from a balance of 1, a withdrawal and a deposit of 1 do not leave 1 when a tick comes in "
         "do_paperwork: withdraw must read and write the balance in one critical section, with no "
         "tick let in between");
}

CHECK("two threads never withdraw the same money") { compete_for_coins(); }

CHECK("no money is withdrawn twice if a tick comes just before ticks are held back") {
  tick_before_mask = [] { return true; };
  compete_for_coins();
}

CHECK("money that was there before ticks were held back may be gone") {
  tick_before_mask = [] { return current == 2; };
  balance = 1;
  const auto pay_later = [] {
    for (int turn = 0; turn < 10; ++turn) let_others_run();
    deposit_one();
  };
  run(withdraw_one, withdraw_one, pay_later, withdrawals_end);
}

CHECK("no money is withdrawn twice if a tick comes between the look and the taking") {
  tick_in_paperwork = [] { return false; };
  static void (*set_trap)();
  static int taken;
  static bool coin_is_late;
  const auto take_one = [] { take(1), ++taken; };
  const auto pay = [] {
    if (coin_is_late) {
      balance = 1;
      set_trap();
    }
    for (int turn = 0; turn < 10; ++turn) let_others_run();
    expect(taken == 1,
           "a tick came between withdraw's look at the balance and its store, and %d threads took "
           "the one coin: the look that finds enough and the taking must be in one critical "
           "section, whether or not it had to wait",
           taken);
    deposit_one();
  };
  for (const auto trap : {tick_before_next_store, tick_after_next_look}) {
    for (const bool late : {true, false}) {
      set_trap = trap, coin_is_late = late, taken = 0;
      balance = late ? 0 : 1;
      if (!late) set_trap();
      run(take_one, take_one, pay, withdrawals_end);
    }
  }
}

CHECK("deposits and withdrawals keep each other out") {
  check::rule(
      "whatever guards the balance must keep a deposit out of a withdrawal, and a withdrawal out "
      "of a deposit");
  balance = 1;
  run(
      deposit_one, [] { take(1); }, nullptr, withdrawals_end);
  expect(balance == 1, "a withdrawal that comes in the middle of a deposit is lost");
  tick_in_paperwork = [] { return false; };
  tick_before_next_store();
  run([] { take(1); }, deposit_one, nullptr, withdrawals_end);
  expect(balance == 1, "a deposit that comes just before withdraw stores the balance is lost");
}

CHECK("a thread that waits for much does not hold up one that wants little") {
  const auto pay = [] {
    deposit_one();
    for (int turn = 0; turn < 10; ++turn) let_others_run();
    expect(finished[3],
           "withdraw(1) goes on waiting with a balance of %d, while another thread waits for 3: "
           "each call waits only while the balance is less than its own `amount`",
           balance);
    deposit_twice(), deposit_one();
  };
  run([] { take(3); }, [] { take(1); }, pay, withdrawals_end);
}

CHECK("two waiting threads each withdraw their own amount") {
  const auto pay = [] {
    for (int coin = 0; coin < 4; ++coin) deposit_one();
  };
  check::rule(
      "each call keeps its own amount, and its own view of the balance, where no other call can "
      "change them");
  run([] { take(1); }, [] { take(3); }, pay, withdrawals_end);
  expect(balance == 0,
         "withdrawals of 1 and 3 waited together, and 4 deposits left a balance of %d", balance);
}

CHECK("two waiting threads each get their own state of ticks back") {
  static int holder;  // the one that calls with ticks held back
  const auto take_one = [] {
    const bool allowed = current != holder;
    allow_ticks(allowed);
    take(1);
    expect(ticks_are_allowed() == allowed,
           "one thread calls withdraw with ticks let in and one with them held back, and one "
           "returns with the other's state: each call must put back its own, kept where no other "
           "call can overwrite it");
  };
  for (holder = 2; holder <= 3; ++holder) run(take_one, take_one, deposit_twice, withdrawals_end);
}

}  // namespace grading
