/// @file
/// Telling the trace which threads exist, so that one whose start is gone still knows them.
#pragma once

#include <weft/sched/thread.hpp>

namespace weft {

/// What a later layer adds to each census.
struct CensusExtras {
  void (*begin)() = nullptr;                       ///< Just after the `census` record.
  void (*thread)(const Thread& thread) = nullptr;  ///< After each `present` and its notes.
};
extern constinit thread_local CensusExtras census_extras;

/// Records which shared stack a thread lives on, if any.
void trace_shared_stack(const Thread& thread);

}  // namespace weft
