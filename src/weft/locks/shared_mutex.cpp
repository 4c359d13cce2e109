#include <weft/locks/shared_mutex.hpp>

#include <weft/locks/hand_over.hpp>

namespace weft {

void SharedMutex::insist(Reason use, Site site) {
  if (try_take(use, site)) return;  // the usual case, kept short
  const Status taken = take({use, false}, forever, site);
  if (taken.error().code == EDEADLK) blame("locks a reader/writer lock that it already holds");
  taken.check();
}

Status SharedMutex::take(Why why, Timeout timeout, Site site) {
  if (const Status calm = check_interrupt(this_thread(), why.interruptible); !calm) return calm;
  if (try_take(why.reason, site)) return {};
  if (waiters_.owner == this_thread().id) return Error{EDEADLK};
  const GiveUp give_up = [](WaitQueue& waiters, const Thread& thread, bool granted) {
    auto& mutex = reinterpret_cast<SharedMutex&>(waiters);
    if (granted) mutex.take_back(thread, thread.why.reason);
    mutex.admit_waiters();  // readers may have been waiting only because it was
  };
  return wait_for_hand_over(why, waiters_, timeout, give_up, site);
}

bool SharedMutex::try_take(Reason use, Site site) {
  waiters_.note_use(use, site);
  if (!waiters_.empty() || !is_free_for(use)) return false;
  grant(this_thread(), use, site);
  return true;
}

Status SharedMutex::unlock() {
  if (waiters_.owner != this_thread().id) return Error{EPERM};
  take_back(this_thread(), Reason::write_lock);
  admit_waiters();
  return {};
}

Status SharedMutex::unlock_shared() {
  if (readers_ == 0) return Error{EPERM};
  take_back(this_thread(), Reason::read_lock);
  admit_waiters();
  return {};
}

bool SharedMutex::is_free_for(Reason use) const {
  return waiters_.owner == 0 && (use == Reason::read_lock || readers_ == 0);
}

void SharedMutex::grant(const Thread& thread, Reason use, Site site) {
  trace::acquire(thread.id, use, &waiters_, site);
  use == Reason::read_lock ? ++readers_ : waiters_.owner = thread.id;
}

void SharedMutex::take_back(const Thread& thread, Reason use) {
  trace::release(thread.id, use, &waiters_);
  use == Reason::read_lock ? --readers_ : waiters_.owner = 0;
}

// The longest waiter, and if that is a reader, the readers just behind it too.
void SharedMutex::admit_waiters() {
  while (!waiters_.empty() && is_free_for(waiters_.first->why.reason)) {
    Thread& next = *waiters_.first;
    wake(next);
    grant(next, next.why.reason);
  }
}

}  // namespace weft
