/// @file
/// What one thread can do to another: wait for its end, disown it, or interrupt it.
#pragma once

#include <weft/timer/wait.hpp>

namespace weft {

/// Waits until `thread` is a zombie; the caller then takes its result and reaps it. EINVAL if it
/// is not joinable or has a joiner; EDEADLK if it is the caller; EINTR if `interruptible`.
[[gnu::always_inline]] inline Status wait_for_end(Thread& thread, bool interruptible, Site site) {
  Thread& self = this_thread();
  if (!thread.joinable) return Error{EINVAL};
  if (&thread == &self) return Error{EDEADLK};
  if (thread.joiner) return Error{EINVAL};
  if (thread.state == State::zombie) return {};
  if (interruptible && self.interrupted) return take_interrupt(self);
  thread.joiner = &self;
  self.deaf = !interruptible;
  park(Reason::join, thread.id, site);
  self.deaf = false;
  thread.joiner = nullptr;
  return interruptible && self.interrupted ? take_interrupt(self) : Status{};
}

/// Waits for a thread's end, frees it, and returns its result.
[[gnu::always_inline]] inline Result<void*> join(Thread& thread, Site site = here()) {
  if (thread.coroutine) return Error{EINVAL};
  if (const Status ended = wait_for_end(thread, true, site); !ended) return ended.error();
  void* result = thread.value;
  reap(thread);
  return result;
}

/// Nobody will join this thread: it is freed when it ends, or now if it has.
inline void detach(Thread& thread) {
  thread.joinable = false;
  if (thread.state == State::zombie) reap(thread);
}

/// Makes the thread's current wait fail with EINTR, or its next one if it is not in one.
inline void interrupt(Thread& thread) {
  thread.interrupted = true;
  // A bare park is the program's own affair, and only resume and suspend end each other's waits.
  const bool immune = thread.deaf || thread.reason == Reason::other ||
                      thread.reason == Reason::resume || thread.reason == Reason::suspended;
  if (!immune) wake(thread, Cause::interrupt);
}

}  // namespace weft
