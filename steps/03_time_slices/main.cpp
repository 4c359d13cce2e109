// Step 03: a timer takes the processor away from threads that never yield.
#include <sys/time.h>

#include <cerrno>
#include <csignal>
#include <cstddef>
#include <cstdio>

#include <weft/base/clock.hpp>
#include <weft/context/context.hpp>  // make_context is step 02's first_frame
#include <weft/trace/trace.hpp>

constexpr int max_threads = 6;
constexpr int stack_bytes = 64 * 1024;

// As in step 02. Thread 1 is main, and there is no thread 0.
bool alive[max_threads] = {false, true};
void (*functions[max_threads])();
alignas(16) std::byte stacks[max_threads][stack_bytes];
void* saved_sp[max_threads];
int current = 1;

namespace trace = weft::trace;  // only for drawing the timeline
int switches = 0;

// Lets ticks in, or holds them back. Returns whether they were let in before.
bool allow_ticks(bool allow) {
  sigset_t tick, before;
  sigemptyset(&tick);
  sigaddset(&tick, SIGALRM);
  sigprocmask(allow ? SIG_UNBLOCK : SIG_BLOCK, &tick, &before);
  return !sigismember(&before, SIGALRM);
}

int pick_next() {
  int next = current;
  do {
    next = (next + 1) % max_threads;
  } while (!alive[next]);
  return next;
}

// Ticks must be held back: one in the middle would find `current` wrong.
void yield() {
  const int previous = current;
  current = pick_next();
  trace::record(trace::Kind::switch_to, previous, current, ++switches);
  weft_switch(&saved_sp[previous], &saved_sp[current]);
}

// Linux calls this on the stack of whichever thread is running, with ticks held back.
void on_tick(int) {
  const int saved_errno = errno;
  yield();
  errno = saved_errno;
}

void start_ticks() {
  struct sigaction action = {};
  action.sa_handler = on_tick;
  action.sa_flags = SA_RESTART;  // a system call that a tick interrupts goes on afterwards
  sigaction(SIGALRM, &action, nullptr);
  const itimerval every_millisecond = {{0, 1000}, {0, 1000}};
  setitimer(ITIMER_REAL, &every_millisecond, nullptr);
}

void thread_main(void*) {
  allow_ticks(true);  // whoever switched to us was holding them back
  functions[current]();
  allow_ticks(false);
  trace::record(trace::Kind::exit, current);
  alive[current] = false;
  yield();
}

void create(int n, void (*function)(), const char* name) {
  trace::record(trace::Kind::create, n, current);
  trace::record_text(trace::Kind::name, n, name);
  alive[n] = true;
  functions[n] = function;
  saved_sp[n] = weft::make_context(stacks[n] + stack_bytes, thread_main, nullptr).stack_pointer;
}

constexpr int deposits_each = 20;
volatile int balance = 0;

// Keeps the processor busy for 0.3 ms.
void do_paperwork() {
  const weft::Nanos end = weft::now() + 300'000;
  while (weft::now() < end) continue;
}

void deposit() {
  const int seen = balance;
  do_paperwork();
  balance = seen + 1;
}

// The same, as a critical section: no other thread runs between its start and its end.
void deposit_safely() {
  const bool allowed = allow_ticks(false);
  deposit();
  allow_ticks(allowed);
}

void careless() {
  for (int i = 0; i < deposits_each; ++i) deposit();
}

void careful() {
  for (int i = 0; i < deposits_each; ++i) deposit_safely();
}

// Runs two threads to their end, as numbers `n` and `n + 1`.
void run_two(int n, void (*function)(), const char* name) {
  balance = 0;
  create(n, function, name);
  create(n + 1, function, name);
  while (pick_next() != current) yield();
  printf("%s: %d deposits, balance %d: %s\n", name, 2 * deposits_each, balance,
         balance == 2 * deposits_each ? "correct" : "money was lost");
}

int main() {
  if (weft::clock_is_virtual()) {
    fprintf(stderr, "step03 needs the real clock: unset WEFT_CLOCK\n");
    return 2;
  }
  trace::record_text(trace::Kind::name, 1, "main");
  allow_ticks(false);  // main is never preempted, so it may call create, yield and printf
  start_ticks();
  run_two(2, careless, "careless");
  run_two(4, careful, "careful");
}
