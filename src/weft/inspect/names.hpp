/// @file
/// What people call a thread: in traces, in gdb and in error messages.
#pragma once

#include <string_view>

#include <weft/inspect/objects.hpp>

namespace weft {

/// Names a thread, with a copy of `name`. ENOMEM.
Status set_name(Thread& thread, std::string_view name);
/// A thread's name. Empty if it has none.
const char* name_of(const Thread& thread);

/// Puts a note of your own on the running thread's lane of the timeline.
inline void mark(std::string_view text) {
  trace::record_text(trace::Kind::mark, this_thread().id, text);
}

/// What a thread with no name is called: its start function, or for a lambda its line. It is slow.
struct StartName {
  explicit StartName(const Thread& thread);
  char text[120] = "";
};

/// `thread 2 "worker"`, for messages.
struct Label {
  explicit Label(const Thread& thread);
  Label(const Thread& thread, const char* name);
  char text[160];
};

/// Spells control characters as `?`, so that a name cannot steer the terminal.
void make_printable(char* text);

/// Records the thread's start function in the trace.
void trace_start(const Thread& thread);

/// Records the thread's name in the trace, if it has one.
void trace_name(const Thread& thread);

}  // namespace weft
