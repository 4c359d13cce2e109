/// @file
/// The kernel's messages on standard error.
#pragma once

namespace weft {

/// Prints "weft: ", the message and a newline. It takes no lock and leaves errno alone.
[[gnu::format(printf, 1, 2)]] void report(const char* format, ...);

/// Reports a mistake that the program cannot go on from, and aborts.
[[noreturn, gnu::cold, gnu::format(printf, 1, 2)]] void panic(const char* format, ...);

}  // namespace weft
