// The links are set by hand, and the queue is left by `remove`.
inline Thread& pick_next(Thread& self) {
  if (self.resumer) return *std::exchange(self.resumer, nullptr);
  if (!scheduler.run_queue.first && scheduler.idle) return *scheduler.idle;
  while (!scheduler.run_queue.first) handle_standstill();
  if (--scheduler.streak_left == 0) {
    scheduler.streak_left = busy_streak;
    if (scheduler.idle && scheduler.idle_is_due()) return *scheduler.idle;
  }
  Thread& next = *scheduler.run_queue.first;
  scheduler.run_queue.remove(next);
  return next;
}

inline void make_runnable(Thread& thread) {
  ThreadQueue& queue = scheduler.run_queue;
  thread.in_queue = {nullptr, queue.last};
  (queue.last ? queue.last->in_queue.next : queue.first) = &thread;
  queue.last = &thread;
  thread.state = State::runnable;
}

inline void wake(Thread& thread, Cause cause = Cause::thread, int /*descriptor*/ = 0) {
  if (thread.state != State::parked) return;
  thread.cause = cause;
  if (wait_queue_of(thread)) wait_queue_of(thread)->remove(thread);
  make_runnable(thread);
}
