/// @file
/// Samples of the processor time used, by which a trace tells computing from blocking.
#pragma once

#include <weft/sched/scheduler.hpp>

#pragma GCC visibility push(hidden)  // not part of the API
namespace weft {

extern constinit thread_local Nanos next_usage_sample;

/// Takes the first sample and arranges for the last, if there is a trace on the real clock.
void start_sampling_usage();

[[gnu::cold]] void sample_usage(ThreadId thread, bool is_last = false);

/// Call this just after recording a switch, whose time it goes by: it reads no clock.
inline void sample_usage_if_due(ThreadId thread) {
  if (trace::last_time() >= next_usage_sample) sample_usage(thread);
}

}  // namespace weft
#pragma GCC visibility pop
