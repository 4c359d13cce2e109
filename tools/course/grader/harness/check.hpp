// What an exercise's checks.cpp is written with. Each check runs in a process of its own, so its
// globals start fresh and a crash ends only that check.
#pragma once

#include <cstdint>
#include <optional>

namespace check {

struct Check {
  Check(const char* name, const char* file, void (*run)());
};

/// Ends the check.
[[noreturn]] void pass();
[[noreturn, gnu::format(printf, 1, 2)]] void fail(const char* format, ...);

/// Fails with this diagnosis unless `condition` holds. Say what the answer did, and which rule that
/// breaks. Name a cause only if the condition, and the checks that came before, prove it.
[[gnu::format(printf, 2, 3)]] void expect(bool condition, const char* format, ...);

/// What should happen next, such as "the sleeper wakes". If the program crashes, hangs or exits
/// before the next call, the grader reports this beside what it saw. At first it is the check's
/// name.
[[gnu::format(printf, 1, 2)]] void expecting(const char* format, ...);

/// The one rule that the rest of this check adds to the earlier ones. It follows any failure.
void rule(const char* text);

/// The ways in which an answer can stop a check before its verdict.
enum class Trouble : std::uint8_t { null_pointer, overflow, crash, abort, loop, blocked, exit };

/// Until the next `expecting`, that trouble has this cause.
void if_it_ends_in(Trouble trouble, const char* cause);

/// For the rest of the check, trouble calls `explain`, which may look at the wreck and `fail`.
void on_trouble(void (*explain)(Trouble));

/// Such as "EINTR", or "success" for 0.
const char* error_name(int code);

/// The instructor's private seed in a check of held_back.cpp, and 0 in one of checks.cpp.
std::uint64_t seed();

/// The next number from `low` to `high`, both included, of the sequence that the seed decides.
int draw(int low, int high);

/// Threads note letters as they run, and a check then looks at their order.
void note(char letter);
const char* notes();
bool noted(const char* letters);

/// The registers at the moment of a crash, as a signal handler is given them.
struct Crash {
  const void* stack_pointer;
  const void* program_counter;
  std::optional<std::uintptr_t> unmapped_address;  ///< If using one was the cause.
  int signal;
  std::optional<const void*> address;  ///< The one that the signal is about, if it names one.
  const void* context;                 ///< The ucontext_t, until the next crash.
};

/// Has the diagnosis name the line of this crash.
void point_at(const Crash& crash);

/// Ends the check as if the crash had not been survived: for one whose cause is not certain.
[[noreturn]] void fail_by(const Crash& crash);

/// Calls `function`, and survives if it crashes. Null if it did not.
const Crash* crash_of(void (*function)());

}  // namespace check

#define CHECK_JOIN(name, number) name##number
#define CHECK_AT(number, name)                                                       \
  static void CHECK_JOIN(check_, number)();                                          \
  static const check::Check CHECK_JOIN(listed_, number)(name, __FILE__,              \
                                                        CHECK_JOIN(check_, number)); \
  static void CHECK_JOIN(check_, number)()

/// CHECK("what must be true") { ... }. Checks run in the order of the file.
#define CHECK(name) CHECK_AT(__COUNTER__, name)
