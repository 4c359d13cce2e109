/// @file
/// Telling the trace where a thread waits, and if that is in a wrapper, how it got there.
#pragma once

#include <weft/inspect/symbols.hpp>
#include <weft/sched/thread.hpp>

#pragma GCC visibility push(hidden)  // not part of the API
namespace weft {

/// With WEFT_WRAPPERS or for a doubtful site, records the calls that led the running thread to
/// `site`. They belong to the record just before, which was about `subject`, and told of the thread
/// or object `made`.
void trace_callers(ThreadId subject, const void* made, Site site);

/// The first line outside WEFT_WRAPPERS among those calls, or else `line`.
Line past_wrappers(const void* made, const Line& line);

/// In a signal handler, records the place that the signal came at and the calls that led there.
void trace_interrupted_calls();

/// Keep the place of the running thread's wait for the censuses that it may outlast. The second
/// also records and keeps the callers, as the first does for a doubtful site.
void keep_wait_site(Site site);
void keep_wait_site_and_callers(Site site);

/// Where a thread last parked; null if it has not.
Site wait_site_of(const Thread& thread);
void repeat_callers(const Thread& thread);

}  // namespace weft
#pragma GCC visibility pop
