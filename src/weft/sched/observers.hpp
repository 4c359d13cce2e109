/// @file
/// Those who watch the threads: the trace, switch callbacks, sanitizers and crash reports.
#pragma once

#include <weft/sched/thread.hpp>

#pragma GCC visibility push(hidden)  // not part of the API
namespace weft {

/// Called as a scheduler starts.
void start_observers();

/// Called by a new thread before anything else.
void observe_first_run();

/// Makes a stack overflow or an uncaught exception name its thread.
void start_crash_reports();

/// Trace a thread's name, its arrival, and its `exit` or `reap`.
void trace_name(const Thread& thread);
void trace_creation(const Thread& thread, Site site);
void trace_end(const Thread& thread, bool reaped);

/// Lists every thread in the trace. False if this is not a good moment.
bool take_census();

/// Only under AddressSanitizer: as a scheduler starts, and before a switch.
void start_sanitizing();
void* sanitize_departure(Thread& self, const Thread& next);

}  // namespace weft
#pragma GCC visibility pop
