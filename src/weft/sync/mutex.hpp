/// @file
/// A mutex. Cooperative threads need one only when they block in the middle of a change.
#pragma once

#include <weft/sync/wait_queue.hpp>

namespace weft {

/// Unlocking hands the mutex straight to its longest waiter, so no thread can jump the queue.
class Mutex {
 public:
  /// Waits through any interrupt, which stays pending. Locking it twice aborts the program.
  void lock(Site site = trace::past_std(here())) {
    waiters_.note_use(Reason::mutex, site);
    if (!try_lock(site)) wait_for_hand_over(false, site);
  }

  /// Waits for it and takes it. EINTR if interrupted first; EDEADLK if the caller holds it.
  Status lock_interruptibly(Site site = here()) {
    if (const Status calm = check_interrupt(this_thread()); !calm) return calm;
    waiters_.note_use(Reason::mutex, site);
    return try_lock(site) ? Status{} : wait_for_hand_over(true, site);
  }

  /// Takes it if it is free, and says whether it did.
  [[nodiscard]] bool try_lock(Site site = trace::past_std(here())) {
    trace::attempt(this_thread().id, &waiters_, waiters_.owner, site);
    if (locked()) return false;
    waiters_.owner = this_thread().id;
    return true;
  }

  /// Hands it to the longest waiter, or frees it. EPERM unless the caller holds it.
  Status unlock() {
    if (waiters_.owner != this_thread().id) return Error{EPERM};
    hand_over(waiters_);
    return {};
  }

  [[nodiscard]] bool locked() const { return waiters_.owner != 0; }  ///< True if any thread has it.
  WaitQueue& queue() { return waiters_; }                            ///< For tools.
  Mutex* mutex() { return this; }  ///< So that it can stand in for a Lock.

  /// Gives a mutex to its longest waiter, or frees it if there is none.
  static void hand_over(WaitQueue& waiters) {
    Thread* next = waiters.first;
    trace::release(waiters.owner, Reason::mutex, &waiters);
    if (next) wake(*next);
    if (next) trace::acquire(next->id, Reason::mutex, &waiters);
    waiters.owner = next ? next->id : 0;
  }

 private:
  Status wait_for_hand_over(bool interruptible, Site site);

  WaitQueue waiters_;
};

/// Holds a mutex until the end of the scope. std::scoped_lock and std::unique_lock work too.
class [[nodiscard]] Lock {
 public:
  explicit Lock(Mutex& mutex, Site site = here()) : mutex_(mutex) { mutex.lock(site); }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock() { mutex_.unlock(); }
  [[nodiscard]] Mutex* mutex() const { return &mutex_; }  ///< The one that it holds.

 private:
  Mutex& mutex_;
};

}  // namespace weft
