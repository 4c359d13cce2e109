// The owner is set before the wake, and a late interrupt passes the mutex on.
bool try_lock(Site = here()) {
  const bool is_free = !locked();
  if (is_free) waiters_.owner = this_thread().id;
  return is_free;
}

Status unlock() {
  if (this_thread().id != waiters_.owner) return Error{EPERM};
  hand_over(waiters_);
  return Status{};
}

static void hand_over(WaitQueue& waiters) {
  waiters.owner = 0;
  if (waiters.empty()) return;
  Thread& next = *waiters.first;
  waiters.owner = next.id;
  wake(next);
}

Status lock_for(Timeout timeout, Site site = here()) {
  if (waiters_.owner == this_thread().id) return Error{EDEADLK};
  if (try_lock()) return {};
  const Status woken = wait({Reason::mutex}, &waiters_, timeout, site);
  if (!woken) unlock();  // which does nothing unless it was handed over
  return woken;
}
