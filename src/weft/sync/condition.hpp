/// @file
/// A condition: a queue in which threads wait until another thread says that something changed.
#pragma once

#include <weft/timer/wait.hpp>

namespace weft {

/// It needs no mutex, since no other thread runs between your test and your wait. It must outlive
/// its waiters' waits: signal them before you destroy it.
class Condition {
 public:
  constexpr Condition() = default;
  ~Condition();

  /// Waits for a signal. ETIME after `timeout`; EINTR if interrupted.
  [[gnu::always_inline]] Status wait(Timeout timeout = forever, Site site = here()) {
    return wait_by(timeout, site);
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

  /// Wakes the longest waiter. With no waiter it does nothing, and is not remembered. If that
  /// waiter is interrupted before it runs, the signal passes on to the next.
  void signal() {
    if (waiters_.empty()) return;
    if (waiters_.first != waiters_.last) remember_signal(*waiters_.first);
    wake(*waiters_.first);
  }

  void broadcast() { wake_all(waiters_); }

  [[nodiscard]] bool has_waiters() const { return !waiters_.empty(); }

 private:
  template <class Limit>
  [[gnu::always_inline]] Status wait_by(Limit limit, Site site) {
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

  ThreadQueue waiters_;
  List<Signal, &Signal::link> unseen_;
};

}  // namespace weft
