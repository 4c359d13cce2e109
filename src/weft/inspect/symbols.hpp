/// @file
/// What the source calls an address, for the messages that end a program. It asks nm and addr2line,
/// as the trace tools do, so both give the same names. It is slow, but allocates nothing and takes
/// no lock of the C library's, so a crash handler may use it.
#pragma once

#include <cstddef>

namespace weft {

/// Clear this if nobody will read the messages. They then give addresses.
extern bool look_up_symbols;

/// The function or global variable that an address is in: `bank::table` or `bank+32`. Empty if the
/// program is stripped or binutils is missing.
struct Symbol {
  explicit Symbol(const void* address);
  char text[120] = "";
  std::size_t offset = 0, size = 0;
};

/// The same, but `forks[1]` if gdb can tell that it is an array of things of `least_size` or more.
Symbol variable_at(const void* address, std::size_t least_size);

/// `main.cpp:12` for a call site, or `program+0x1234` if no line is known. Of the lines that were
/// inlined there, it is the innermost of the user's that is no wrapper's, or else the `outermost`.
struct Line {
  explicit Line(const void* site, bool outermost = false);
  char text[120] = "";
  bool is_outside_wrappers = false;  ///< It is the user's, and WEFT_WRAPPERS does not name it.
};

}  // namespace weft
