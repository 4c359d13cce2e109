/// @file
/// A condition: a queue in which threads wait until another thread says that something changed.
#pragma once

#include <weft/sync/mutex.hpp>

namespace weft {

/// A Mutex, or what holds one: a Lock or a std::unique_lock.
template <class T>
concept Held = requires(T& lock) {
  lock.mutex()->queue();
};

/// It needs no mutex, unless another thread can run between your test and your wait. It must
/// outlive its waiters' waits: signal them before you destroy it.
class Condition {
 public:
  constexpr Condition() = default;
  ~Condition();

  /// Waits for a signal. ETIME after `timeout`; EINTR if interrupted.
  [[gnu::always_inline]] Status wait(Timeout timeout = forever, Site site = here()) {
    return wait_by(timeout, site);
  }

  /// Waits until `ready()` is true. ETIME after `timeout` in all; EINTR if interrupted.
  template <std::predicate Predicate>
  Status wait(Predicate ready, Timeout timeout = forever, Site site = here()) {
    return wait_until(ready, timeout.deadline(), nullptr, site);
  }

  /// The same two, but each wait lets go of the mutex, and takes it again whatever the result.
  /// EPERM unless the caller holds it.
  Status wait(Held auto& lock, Timeout timeout = forever, Site site = here()) {
    return wait_unlocked(*lock.mutex(), timeout.deadline(), site);
  }
  template <std::predicate Predicate>
  Status wait(Held auto& lock, Predicate ready, Timeout timeout = forever, Site site = here()) {
    return wait_until(ready, timeout.deadline(), lock.mutex(), site);
  }

  /// Wakes the longest waiter. With no waiter it does nothing, and is not remembered. If that
  /// waiter is interrupted before it runs, the signal passes on to the next.
  void signal(Site site = here()) {
    if (waiters_.empty()) return waiters_.note_use(Reason::condition, site);
    if (waiters_.first != waiters_.last) remember_signal(*waiters_.first);
    wake(*waiters_.first);
  }

  void broadcast() { wake_all(waiters_); }  ///< Wakes every waiter, longest first.

  [[nodiscard]] bool has_waiters() const { return !waiters_.empty(); }  ///< True if any waits.
  WaitQueue& queue() { return waiters_; }                               ///< For tools.

 private:
  Status wait_unlocked(Mutex& mutex, Nanos deadline, Site site);

  Status wait_until(auto& ready, Nanos deadline, Mutex* mutex, Site site) {
    while (!ready()) {
      const Status woken = mutex ? wait_unlocked(*mutex, deadline, site) : wait_by(deadline, site);
      if (!woken && !(woken.timed_out() && ready())) return woken;
    }
    return {};
  }

  template <class Limit>
  [[gnu::always_inline]] Status wait_by(Limit limit, Site site) {
    waiters_.note_use(Reason::condition, site);
    const Status woken = weft::wait({Reason::condition}, &waiters_, limit, site);
    if (auto* signal = scheduler.current->attachments.find<Signal>()) signal->settle();
    return woken;
  }

  // A signal that has woken a thread, while others wait, and which that thread has not yet seen.
  struct Signal final : Attachment {
    static constexpr auto tag = tag_of("signal");
    ~Signal() override { on_interrupt(); }
    bool on_interrupt() override;  // passes it on
    Condition* settle();           // forgets it, and returns who sent it

    Condition* condition = nullptr;
    Link<Signal> link;
  };
  void remember_signal(Thread& thread);

  WaitQueue waiters_;
  List<Signal, &Signal::link> unseen_;
};

}  // namespace weft
