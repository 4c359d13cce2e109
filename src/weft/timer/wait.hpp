/// @file
/// Parking with a deadline, which all the blocking calls share, and the simplest of them: sleep.
#pragma once

#include <weft/timer/idle.hpp>
#include <weft/timer/sleep_queue.hpp>
#include <weft/timer/timeout.hpp>

namespace weft {

/// Consumes the pending interrupt, and returns EINTR.
[[gnu::cold]] Status take_interrupt(Thread& self);

/// The same if one is pending; otherwise success.
inline Status check_interrupt(Thread& self, bool interruptible = true) {
  return self.interrupted && interruptible ? take_interrupt(self) : Status{};
}

/// Each sets the running thread's timer. The second is quicker.
Result<Timer*> set_timer(Thread& self, Nanos deadline);
Result<Timer*> set_timer(Thread& self, Timeout timeout);

/// Parks until woken (success), until the time is up (ETIME) or until interrupted (EINTR). An
/// interrupt wins over the other two if it comes at any time before the thread runs again.
template <class Limit>  // a deadline, or a Timeout
[[gnu::always_inline]] inline Status wait(Why why, ThreadQueue* queue, Limit limit, Site site) {
  Thread& self = this_thread();
  if (const Status calm = check_interrupt(self, why.interruptible); !calm) return calm;
  const Result<Timer*> timer = is_endless(limit) ? nullptr : set_timer(self, limit);
  if (!timer) return timer.error();
  const Cause cause = park(why, queue, site);
  if (*timer) sleep_queue->cancel(**timer);
  if (const Status calm = check_interrupt(self, why.interruptible); !calm) return calm;
  return cause == Cause::timer ? Error{ETIME} : Status{};
}

/// For a wait whose time is meant to run out.
inline Status ignore_timeout(Status woken) { return woken.timed_out() ? Status{} : woken; }

/// Lets other threads run for at least this long. A sleep of zero lets the runnable ones go first
/// and looks for I/O. Fails with EINTR if interrupted, which alone ends a sleep of `forever`.
[[gnu::always_inline]] inline Status sleep_for(Timeout length, Site site = here()) {
  if (const Status started = need_idle_thread(); !started) return started;
  if (length.is_zero()) return ignore_timeout(wait({Reason::nap}, &idle.nappers, never, site));
  return ignore_timeout(wait({Reason::sleep}, nullptr, length.deadline(), site));
}

Status sleep_until(Clock::time_point time, Site site = here());  ///< As sleep_for, up to `time`.

}  // namespace weft
