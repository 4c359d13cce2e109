#include <waiting.hpp>

#include <csignal>
#include <cstdlib>
#include <cstring>

namespace check {
namespace {

void expect_length(Micros took, Micros length, const char* what) {
  expect(took >= length, "%s ended early: after %ld of its %ld microseconds", what, took, length);
  expect(took <= length + slack, "%s ended late: after %ld microseconds, not %ld", what, took,
         length);
}

void expect_returned(const Call& call, const char* what) {
  expect(call.returned, "%s: expected it to return, but it is still waiting", what);
}

}  // namespace

void expect_lasted(Micros start, Micros length, const char* what) {
  expect_length(simulation::now() - start, length, what);
}

void sleep_exactly(Micros length, const char* what) {
  const Micros start = simulation::now();
  const int result = st_usleep(length);
  expect_lasted(start, length, what);
  expect(result == 0, "st_usleep returned %d, not 0", result);
}

void let_idle_run() {
  sleep_exactly(10 * millisecond, "main's sleep of 10 ms");
  let_others_run();
}

void expect_no_spinning(const char* when) {
  const simulation::Usage used = simulation::usage;
  expect(used.looks + used.clock_readings < 100,
         "the kernel spins %s: it read the clock %d times, made %d waits that were over at once, "
         "and slept in Linux for %ld microseconds",
         when, used.clock_readings, used.looks, used.time_waiting);
  expect(used.waits < 10, "the kernel wakes for nothing %s: it made %d short waits in Linux", when,
         used.waits);
}

void stay_busy_until(const bool& done, int count, const char* starved) {
  const auto work = [&done, count, starved] {
    for (int yields = 0; !done; ++yields) {
      expect(yields < 2000, "%s is starved: it has not run after 2,000 yields by %s", starved,
             count == 1 ? "the only other thread" : "each of the busy threads");
      simulation::compute(millisecond / 10);
      st_thread_yield();
    }
  };
  for (int others = 1; others < count; ++others) spawn(work);
  work();
  let_others_run();
}

void deadlock_and_expect_failure() {
  expecting("the program to end when its only thread waits for a condition");
  const auto judge = [](int status, void*) {
    expect(noted("w"), "the program ended before main had begun to wait");
    expect(status != 0,
           "every thread waits for ever, but the program exits with 0, as if all "
           "were well");
    pass();
  };
  on_exit(judge, nullptr);
  st_cond_t condition = st_cond_new();
  std::signal(SIGABRT, [](int) { pass(); });
  note('w');
  st_cond_wait(condition);
  fail("st_cond_wait returned, though there is no thread that could have signalled");
}

void Call::expect_waiting(const char* what) const {
  expect(!returned, "%s: expected it to wait, but it returned %ld%s%s", what, result,
         result < 0 ? ": " : "", result < 0 ? std::strerror(error) : "");
}

void Call::expect_result(long wanted, const char* what) const {
  expect_returned(*this, what);
  expect(result == wanted, "%s: expected %ld, but it returned %ld%s%s", what, wanted, result,
         result < 0 ? ": " : "", result < 0 ? std::strerror(error) : "");
}

void Call::expect_failure(int code, const char* what) const {
  expect_returned(*this, what);
  errno = error;
  expect_error(result, code, what);
}

void Call::expect_timeout(Micros length, const char* what) const {
  expect_failure(ETIME, what);
  expect_length(end - start, length, what);
}

}  // namespace check
