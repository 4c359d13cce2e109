/// @file
/// The bytes of a trace file. docs/trace-format.md says what each field of each event means.
/// `make trace-format` gives the Python tools all that is declared here.
#pragma once

#include <cstdint>

namespace weft::trace {

inline constexpr char magic[8] = {'W', 'E', 'F', 'T', 'R', 'A', 'C', 'E'};
inline constexpr std::uint32_t format_version = 2;

inline constexpr std::uint32_t idle_id = 0, primordial_id = 1;    ///< Threads that always exist.
inline constexpr unsigned joinable_flag = 1, coroutine_flag = 2;  ///< The detail of `create`.
inline constexpr std::uint64_t no_timeout = UINT64_MAX;           ///< In `poll_begin`.
inline constexpr unsigned longest_text = 1024;  ///< Bytes of a `name` or a `mark` that are kept.
inline constexpr unsigned presences = 8;  ///< `present` has the detail Presence + this * Reason.
inline constexpr unsigned repeated_flag = 4;  ///< In the detail of a `label` that a census repeats.
inline constexpr unsigned connecting_flag = 65536;  ///< In the `b` of a descriptor's `label`.
inline constexpr unsigned most_callers = 12;     ///< Frames that the `caller`s of one event hold.
inline constexpr unsigned generation_bits = 16;  ///< Of a header's `lineage`, for each fork.
inline constexpr std::uint64_t unknown_lineage = UINT64_MAX;

// Stored traces hold the numbers of these enums, so new values go at the end.

/// What happened.
enum class Kind : std::uint8_t {
  create = 1,
  name,
  text,
  switch_to,
  park,
  wake,
  exit,
  reap,
  timer,
  watch,
  owner,
  poll_begin,
  poll_end,
  mark,
  resume,
  suspend,
  copy_out,
  copy_in,
  shared_stack,
  census,
  present,
  start,
  object,
  acquire,
  release,
  label,
  rank,
  preempt,
  work,
  policy,
  priority,
  usage,
  caller,
  load,
  store,
  value,
  call,
  crash,
  livelock,
};

/// Why a thread is parked. Traces, gdb and the deadlock report all show this.
enum class Reason : std::uint8_t {
  other,
  sleep,
  nap,
  condition,
  mutex,
  join,
  read,
  write,
  poll,
  resume,
  suspended,
  event_loop,
  semaphore,
  read_lock,
  write_lock,
  barrier,
};

/// What woke it.
enum class Cause : std::uint8_t { thread, timer, descriptor, interrupt };

/// Why a thread that could have gone on lost the processor.
enum class Preemption : std::uint8_t { slice, urgent, schedule };

/// What a `label` says: what a descriptor is; or an object's given name, the global that points to
/// it, or where it was first used.
enum class Aspect : std::uint8_t { descriptor, name, pointer, first_use };

/// A thread's state in a census.
enum class Presence : std::uint8_t { running, runnable, parked, zombie };

/// One event.
struct Record {
  std::uint64_t time;  ///< Nanoseconds on the monotonic clock, or on the virtual one.
  std::uint32_t thread;
  Kind kind;
  std::uint8_t detail;
  std::uint16_t size;  ///< Of the whole text, in `name` and `mark`.
  std::uint64_t a;
  std::uint64_t b;
};

/// A program or library in memory, so that tools can turn call sites into file:line.
struct Module {
  std::uint64_t bias, start, end, modified;
  char path[992];
};

/// The start of the file. The modules follow it, and then the ring of records.
struct Header {
  char magic[8];
  std::uint32_t version;
  std::uint32_t records_offset;
  std::uint64_t run;               ///< The same in all files of one run.
  std::uint64_t capacity;          ///< Records in the ring.
  alignas(8) std::uint64_t count;  ///< Records ever written; number n is in slot n % capacity.
  std::uint32_t pid, tid;
  std::uint32_t siblings;  ///< In a run's first file: how many more files the run has.
  std::uint16_t modules;
  std::uint8_t virtual_clock;
  std::uint8_t unused;
  std::uint64_t lineage;  ///< Which fork made each of its ancestors, and lowest, this process.
};

static_assert(sizeof(Record) == 32 && sizeof(Module) == 1024 && sizeof(Header) == 64);

}  // namespace weft::trace
