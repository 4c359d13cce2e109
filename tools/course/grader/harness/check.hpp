// What an exercise's checks.cpp is written with. Each check runs in a process of its own, so its
// globals start fresh and a crash ends only that check.
#pragma once

#include <cstdint>
#include <optional>

namespace check {

struct Check {
  Check(const char* name, void (*run)());
};

/// Ends the check.
[[noreturn]] void pass();
[[noreturn, gnu::format(printf, 1, 2)]] void fail(const char* format, ...);

/// Fails with this diagnosis unless `condition` holds.
[[gnu::format(printf, 2, 3)]] void expect(bool condition, const char* format, ...);

/// The diagnosis to give if the program crashes, hangs or exits from here on.
[[gnu::format(printf, 1, 2)]] void suspect(const char* format, ...);

/// Threads note letters as they run, and a check then looks at their order.
void note(char letter);
const char* notes();
bool noted(const char* letters);

/// The registers at the moment of a crash, as a signal handler is given them.
struct Crash {
  const void* stack_pointer;
  const void* program_counter;
  std::optional<std::uintptr_t> unmapped_address;  ///< If using one was the cause.
};

/// Has the diagnosis name the line of this crash.
void point_at(const Crash& crash);

/// Calls `function`, and survives if it crashes. Null if it did not.
const Crash* crash_of(void (*function)());

}  // namespace check

#define CHECK_JOIN(name, line) name##line
#define CHECK_AT(line, name)                                                           \
  static void CHECK_JOIN(check_, line)();                                              \
  static const check::Check CHECK_JOIN(listed_, line)(name, CHECK_JOIN(check_, line)); \
  static void CHECK_JOIN(check_, line)()

/// CHECK("what must be true") { ... }. Checks run in the order of the file.
#define CHECK(name) CHECK_AT(__LINE__, name)
