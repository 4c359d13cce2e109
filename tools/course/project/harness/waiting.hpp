// For checks of calls that wait: how long they took, and what the kernel did meanwhile.
#pragma once

#include <kernel_check.hpp>

namespace check {

/// How late a wait may end. It allows for rounding to milliseconds more than once.
inline constexpr Micros slack = 5 * millisecond;

/// Fails unless `length` has passed since `start`, and little more.
void expect_lasted(Micros start, Micros length, const char* what);

/// Sleeps, and fails if that ends early or late.
void sleep_exactly(Micros length, const char* what);

/// Fails unless the kernel has been asleep in Linux since `simulation::usage` was cleared.
void expect_no_spinning(const char* when);

/// Keeps `count` threads, main among them, computing and yielding until `done`.
void stay_busy_until(const bool& done, int count, const char* starved);

/// Has `main`, the only thread, wait for ever. The program must then end with a failure.
[[noreturn]] void deadlock_and_expect_failure();

/// One call, made by a thread of its own so that main can look on.
struct Call {
  bool returned = false;
  long result = 0;
  int error = 0;
  Micros start = 0, end = 0;

  /// Each fails unless the call has come to that.
  void expect_waiting(const char* what) const;
  void expect_result(long wanted, const char* what) const;
  void expect_failure(int code, const char* what) const;
  void expect_timeout(Micros length, const char* what) const;
};

/// Starts the call, and lets it get as far as it can at once.
template <class Function>
Call& begin(Function function) {
  Call* call = new Call;
  spawn([=] {
    call->start = simulation::now();
    call->result = function();
    call->error = errno;
    call->end = simulation::now();
    call->returned = true;
  });
  let_others_run();
  return *call;
}

/// Sleeps for long enough that the idle thread has had its turn, and those it woke theirs.
void let_idle_run();

}  // namespace check
