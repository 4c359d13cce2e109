// Goes inside the class Mutex, in src/weft/sync/mutex.hpp. The exercise's README says what each
// function must do, and what you have to work with.

bool try_lock(Site = here()) {
  // TODO: take the mutex, if that needs no wait.
  return false;
}

Status unlock() {
  // TODO: let go of the mutex.
  return Error{ENOSYS};
}

static void hand_over(WaitQueue& waiters) {
  // TODO: decide who holds the mutex next.
}

Status lock_for(Timeout timeout, Site site = here()) {
  // TODO: take the mutex, or give up.
  return Error{ENOSYS};
}
