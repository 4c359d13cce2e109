// The links are set by hand, and the queue is left by `remove`.
inline void make_runnable(Thread& thread) {
  ThreadQueue& queue = scheduler.run_queue;
  thread.in_queue = {nullptr, queue.last};
  (queue.last ? queue.last->in_queue.next : queue.first) = &thread;
  queue.last = &thread;
  thread.state = State::runnable;
}

inline void schedule() {
  if (scheduler.watchful || !scheduler.run_queue.first) scheduler.find_work();
  Thread& next = *scheduler.run_queue.first;
  scheduler.run_queue.remove(next);
  next.state = State::running;
  Thread& self = *std::exchange(scheduler.current, &next);
  if (&self == &next) return;
  scheduler.switches += 1;
  if (next.detour) {
    next.detour(self, next);
  } else {
    switch_context(self.context, next.context, scheduler.runtime);
  }
}

inline void wake(Thread& thread, Cause cause = Cause::thread, int /*detail*/ = 0) {
  if (thread.state != State::parked) return;
  thread.cause = cause;
  if (thread.waiting_in) thread.waiting_in->remove(thread);
  make_runnable(thread);
}
