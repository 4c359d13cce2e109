// What the project's checks are written with, beyond check.hpp. A check names a cause only if what
// it saw leaves no other. Otherwise it says what it expected and what happened.
#pragma once

#include <st.h>

#include <cstddef>
#include <cstdint>

#include <check.hpp>
#include <simulation.hpp>

namespace check {

using simulation::Micros, simulation::millisecond, simulation::second;
inline constexpr st_utime_t no_timeout = ST_UTIME_NO_TIMEOUT;

/// Calls st_init.
void start_kernel();

/// Ends the check. The grader reports what it was `expecting`, and that this happened `instead`.
[[noreturn]] void give_up(const char* instead);

/// A number below `limit`, drawn from the seed.
inline int random_below(int limit) { return draw(0, limit - 1); }

/// Fails unless the letters noted so far are these. `story` says who noted what.
void expect_notes(const char* letters, const char* story);

/// Fails unless `result` is -1, with `code` in errno.
void expect_error(long result, int code, const char* call);

/// st_thread_create, which must succeed.
st_thread_t create(void* (*start)(void*), void* argument, bool joinable = false, int size = 0);

/// A thread that calls `body`.
template <class Body>
st_thread_t spawn(Body body, bool joinable = false, int stack_size = 0) {
  const auto start = [](void* copy) -> void* {
    (*static_cast<Body*>(copy))();
    return nullptr;
  };
  return create(start, new Body(body), joinable, stack_size);
}

/// Yields often enough for every thread that can run to have had a few turns.
void let_others_run();

/// Has `main` end. The program must then exit with status 0, when these letters have been noted.
[[noreturn]] void end_main_and_expect(const char* letters);

/// Runs programs drawn from the seed, which use the calls of the milestones up to this one. The
/// grader compares the steps that they take with those that they take on Weft.
void run_random_programs(int milestone, int count);

}  // namespace check

#define KERNEL_CHECK_AT(line, name)      \
  static void CHECK_JOIN(body_, line)(); \
  CHECK_AT(line, __FILE__ "\t" name) {   \
    check::start_kernel();               \
    CHECK_JOIN(body_, line)();           \
  }                                      \
  static void CHECK_JOIN(body_, line)()

/// KERNEL_CHECK("what must be true") { ... }. Its folder's name starts with its milestone.
#define KERNEL_CHECK(name) KERNEL_CHECK_AT(__LINE__, name)
