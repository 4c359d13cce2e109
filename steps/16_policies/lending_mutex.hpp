// Priority inheritance, for threads that hold one such mutex at a time.
#pragma once

#include <weft/policy/policy.hpp>
#include <weft/sync/mutex.hpp>

class LendingMutex {
 public:
  void lock() {
    if (!holder_) pass_to(&weft::this_thread());
    borrow_from(weft::this_thread());
    mutex_.lock();
  }

  void unlock() {
    weft::set_priority(*holder_, own_priority_).check();
    pass_to(mutex_.queue().first);  // whom the hand-over will choose
    mutex_.unlock().check();
    for (const weft::Thread& waiter : mutex_.queue()) borrow_from(waiter);
  }

 private:
  void borrow_from(const weft::Thread& waiter) {
    const int higher = std::max(weft::priority_of(*holder_), weft::priority_of(waiter));
    weft::set_priority(*holder_, higher).check();
  }

  void pass_to(weft::Thread* thread) {
    holder_ = thread;
    if (thread) own_priority_ = weft::priority_of(*thread);
  }

  weft::Mutex mutex_;
  weft::Thread* holder_ = nullptr;
  int own_priority_ = 0;  // the holder's, before it borrowed any
};
