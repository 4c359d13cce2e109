/// @file
/// Appends events to the file named by WEFT_TRACE. This layer knows no scheduler, so the
/// hand-built steps use it too.
#pragma once

#include <cstdint>
#include <string_view>

#include <weft/trace/format.hpp>

namespace weft::trace {

/// True until the first event finds that no trace is wanted, or that none can be written.
extern constinit thread_local bool enabled;

/// Lists the threads that exist, so that a trace whose start is gone still knows them. The
/// scheduler sets it. Returning false means "not at this moment; ask again".
using CensusTaker = bool (*)();
extern constinit thread_local CensusTaker take_census;

/// Called, if set, just before a scheduler that stops closes its file.
using LastWords = void (*)();
extern constinit thread_local LastWords before_closing;

/// A good moment for a census, if one is due.
void checkpoint();

/// How many more records the census under way may begin a thread with.
std::uint64_t census_room();

/// The time of the newest record, or 0 if this process has written none.
std::int64_t last_time();

void append(Kind kind, std::uint64_t thread, std::uint64_t a, std::uint64_t b, unsigned detail);
void append_at_once(Kind kind, std::uint64_t thread, std::uint64_t a, std::uint64_t b);
void append_text(Kind kind, std::uint64_t thread, std::string_view text);

/// Records an event. While the caller is running, a census may come first, so call this before
/// making the change that it describes.
inline void record(Kind kind, std::uint64_t thread, std::uint64_t a = 0, std::uint64_t b = 0,
                   unsigned detail = 0) {
  if (enabled) [[unlikely]] {
    append(kind, thread, a, b, detail);
  }
}

/// The same for an event that has come straight after the last. It shares that one's time, since
/// most of an event's cost is in reading the clock.
inline void record_at_once(Kind kind, std::uint64_t thread, std::uint64_t a, std::uint64_t b = 0) {
  if (enabled) [[unlikely]] {
    append_at_once(kind, thread, a, b);
  }
}

/// Records a `name` or a `mark`.
inline void record_text(Kind kind, std::uint64_t thread, std::string_view text) {
  if (enabled) [[unlikely]] {
    append_text(kind, thread, text);
  }
}

/// A pointer, as a field of a record.
inline std::uintptr_t address(const void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

}  // namespace weft::trace
