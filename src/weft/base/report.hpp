/// @file
/// The kernel's messages on standard error.
#pragma once

namespace weft {

/// Prints "weft: ", the message and a newline. It takes no lock and leaves errno alone.
[[gnu::format(printf, 1, 2)]] void report(const char* format, ...);

/// Reports a mistake that the program cannot go on from, and aborts.
[[noreturn, gnu::cold, gnu::format(printf, 1, 2)]] void panic(const char* format, ...);

/// As panic, for a mistake of the running thread's: the message starts with `name_culprit()`.
[[noreturn, gnu::cold]] void blame(const char* deed);
extern const char* (*name_culprit)();

/// States a rule that the kernel's own code keeps. It is checked in every unoptimised build.
[[gnu::always_inline]] inline void invariant([[maybe_unused]] bool holds,
                                             [[maybe_unused]] const char* rule) {
#ifndef __OPTIMIZE__
  if (!holds) panic("broken invariant: %s", rule);
#endif
}

}  // namespace weft
