/// @file
/// The inspectors: names, the trace's census, crash and deadlock reports, switch callbacks and
/// memory checkers. They know the core, and it does not know them: they plug in as a scheduler
/// starts. This file is what they share.
#pragma once

#include <weft/sched/scheduler.hpp>

#pragma GCC visibility push(hidden)  // not part of the API
namespace weft {

/// Each is called as a scheduler starts.
void start_observing_switches();
void start_crash_reports();
void start_checkers();

/// The find_work of a scheduler that has no runnable thread, no timer and no descriptor to watch.
void handle_standstill();

/// Lists every thread in the trace. False if this is not a good moment.
bool take_census();

/// Round each switch, if a memory checker is at work. The first returns what the second needs.
void* check_departure(Thread& self, Thread& next);
void check_return(void* state);

}  // namespace weft
#pragma GCC visibility pop
