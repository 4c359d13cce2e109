[[nodiscard]] bool try_lock(Site = here()) {
  if (locked()) return false;
  waiters_.owner = this_thread().id;
  return true;
}

Status unlock() {
  if (waiters_.owner != this_thread().id) return Error{EPERM};
  hand_over(waiters_);
  return {};
}

static void hand_over(WaitQueue& waiters) {
  Thread* next = waiters.first;
  if (next) wake(*next);
  waiters.owner = next ? next->id : 0;
}

Status lock_for(Timeout timeout, Site site = here()) {
  if (try_lock()) return {};
  Thread& self = this_thread();
  if (waiters_.owner == self.id) return Error{EDEADLK};
  const Status woken = wait({Reason::mutex}, &waiters_, timeout, site);
  if (waiters_.owner != self.id) return woken;
  // The mutex is ours, so an interrupt that came after the hand-over is left for the next wait.
  if (woken.interrupted()) self.interrupted = true;
  return {};
}
