// Takes the place of three functions in src/weft/sched/scheduler.hpp.

/// Chooses the thread to run after `self`, and takes it off the run queue.
inline Thread& pick_next(Thread& self) {
  if (self.resumer) return *std::exchange(self.resumer, nullptr);  // for step 11

  // TODO: while scheduler.run_queue is empty, return *scheduler.idle if there is one, or else
  // call handle_standstill().

  if (--scheduler.streak_left == 0) {  // for step 07: busy threads must not starve timers
    scheduler.streak_left = busy_streak;
    if (scheduler.idle && scheduler.idle_is_due()) return *scheduler.idle;
  }

  // TODO: choose the thread that has waited longest.
  return self;
}

inline void make_runnable(Thread& thread) {
  // TODO: set its state, and queue it.
}

/// Makes a parked thread runnable. The caller goes on running.
inline void wake(Thread& thread, Cause cause = Cause::thread, int descriptor = 0) {
  // TODO: leave a thread alone unless it is parked.

  trace::record(trace::Kind::wake, thread.id, scheduler.current->id, descriptor,
                static_cast<unsigned>(cause));

  // TODO: if wait_queue_of(thread) gives a queue, take the thread out of it.
  // TODO: store the cause, which its park will return, and make it runnable.
}
