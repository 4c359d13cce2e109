/// @file
/// A condition: a queue in which threads wait until another thread says that something changed.
#pragma once

#include <weft/timer/wait.hpp>

namespace weft {

/// It needs no mutex, since no other thread runs between your test and your wait. It must outlive
/// its waiters' waits: signal them before you destroy it.
class Condition {
 public:
  /// Waits for a signal. ETIME after `timeout`; EINTR if interrupted.
  [[gnu::always_inline]] Status wait(Timeout timeout = forever, Site site = here()) {
    return wait_by(timeout.deadline(), site);
  }

  /// Waits until `ready()` is true, for `timeout` in all.
  template <std::predicate Predicate>
  Status wait(Predicate ready, Timeout timeout = forever, Site site = here()) {
    const Nanos deadline = timeout.deadline();
    while (!ready()) {
      const Status woken = wait_by(deadline, site);
      if (!woken && !(woken.timed_out() && ready())) return woken;
    }
    return {};
  }

  /// Wakes the longest waiter. With no waiter it does nothing, and is not remembered.
  void signal() {
    if (!waiters_.empty()) wake(*waiters_.first);
  }

  void broadcast() { wake_all(waiters_); }

  [[nodiscard]] bool has_waiters() const { return !waiters_.empty(); }

 private:
  [[gnu::always_inline]] Status wait_by(Nanos deadline, Site site) {
    return weft::wait({Reason::condition}, &waiters_, deadline, site);
  }

  ThreadQueue waiters_;
};

}  // namespace weft
