/// @file
/// Parking with a deadline, which all the blocking calls share, and the simplest of them: sleep.
#pragma once

#include <weft/sched/lifecycle.hpp>
#include <weft/timer/idle.hpp>
#include <weft/timer/sleep_queue.hpp>
#include <weft/timer/timeout.hpp>

namespace weft {

/// Consumes the pending interrupt and returns EINTR, or unwinds a cancelled coroutine.
[[gnu::cold]] Error take_interrupt(Thread& self);

/// Sets the running thread's timer.
Result<Timer*> set_timer(Thread& self, Nanos deadline);

/// Parks until woken (success), until the deadline (ETIME) or until interrupted (EINTR). An
/// interrupt wins over the other two if it comes at any time before the thread runs again.
[[gnu::always_inline]] inline Status wait(Reason reason, std::uintptr_t object, Nanos deadline,
                                          Site site) {
  Thread& self = this_thread();
  if (self.interrupted) return take_interrupt(self);
  Timer* timer = nullptr;
  if (deadline != never) {
    const Result<Timer*> set = set_timer(self, deadline);
    if (!set) return set.error();
    timer = *set;
  }
  const Cause cause = park(reason, object, site);
  if (timer) sleep_queue->cancel(*timer);
  if (self.interrupted) return take_interrupt(self);
  return cause == Cause::timer ? Error{ETIME} : Status{};
}

/// Lets other threads run for at least this long. A sleep of zero lets the runnable ones go first
/// and looks for I/O. Fails with EINTR if interrupted, which alone ends a sleep of `forever`.
[[gnu::always_inline]] inline Status sleep_for(Timeout length, Site site = here()) {
  if (!scheduler.idle) {
    if (const Status started = start_idle_thread(); !started) return started;
  }
  const Status woken = length.is_zero()
                           ? wait(Reason::nap, trace::address(&idle.nappers), never, site)
                           : wait(Reason::sleep, 0, length.deadline(), site);
  return woken.timed_out() ? Status{} : woken;
}

Status sleep_until(Clock::time_point time, Site site = here());

/// Waits until the idle thread has had a turn, or for `timeout`: one round of an event loop.
Status wait_for_idle_turn(Timeout timeout, Site site = here());

}  // namespace weft
