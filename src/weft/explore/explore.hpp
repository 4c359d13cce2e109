/// @file
/// Schedules: every choice of who runs next, made by `weft explore` or read from WEFT_SCHEDULE.
/// Any program offers a choice at each of its switches. These calls let `posix` offer more.
#pragma once

#include <weft/sched/scheduler.hpp>

#pragma GCC visibility push(hidden)  // not part of the API
namespace weft::explore {

/// `posix` sets this. Its programs have only one OS thread, so a run needs no memory of its own.
inline bool may_rewind = false;

/// What the running thread is about to do.
struct Step {
  Site line;              ///< For the trace.
  Site place;             ///< Tells this place in the code from others.
  bool is_local = false;  ///< It touches only its own stack.
  bool spins = false;     ///< It has seen nothing new for a long time, so it should give way.
  bool waits = false;     ///< That spin can be nothing but a wait for another thread.
};

/// A point at which the running thread may be preempted: where the schedule says, or, with no
/// schedule, when its slice of steps runs out.
void take_step(const Step& step);

/// One thread of a queue that is not empty: the first, unless the schedule says otherwise.
Thread& pick_waiter(ThreadQueue& waiters);

/// Ends the program, which needs something that cannot be modelled.
[[noreturn]] void refuse(const char* what);

/// Tells `weft explore` that one thread's store has wiped out another's.
void note_lost_update();

}  // namespace weft::explore
#pragma GCC visibility pop
