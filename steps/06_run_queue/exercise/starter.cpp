// Takes the place of three functions in src/weft/sched/scheduler.hpp.

/// Puts a thread at the back of the run queue.
inline void make_runnable(Thread& thread) {
  // TODO: set its state, and queue it.
}

/// Runs the thread at the front of the run queue. The caller has already queued, parked or ended
/// itself.
inline void schedule() {
  Thread& self = *scheduler.current;

  // TODO: call scheduler.find_work() when the lesson says to.
  // TODO: take the next thread off the queue, and set its state. It may be `self`.
  // TODO: make it scheduler.current, and count the switch in scheduler.switches.
  // TODO: switch to it: by next.detour(self, next) if it has one, or else by
  //       switch_context(self.context, next.context, scheduler.runtime).
}

/// Makes a parked thread runnable. The caller goes on running.
inline void wake(Thread& thread, Cause cause = Cause::thread, int detail = 0) {
  // TODO: leave a thread alone unless it is parked.

  trace::wake(thread.id, cause, scheduler.current->id, detail);

  // TODO: if it waits in a queue, take it out of that.
  // TODO: store the cause, which its park will return, and make it runnable.
}
