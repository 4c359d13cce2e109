#include <weft/sync/mutex.hpp>

#include <weft/base/report.hpp>

namespace weft {

Status Mutex::wait_for_hand_over(bool interruptible, Site site) {
  Thread& self = this_thread();
  if (waiters_.owner == self.id) {
    if (!interruptible) panic("%s locks a mutex that it already holds", Label(self).text);
    return Error{EDEADLK};
  }
  const std::uintptr_t mutex = trace::address(&waiters_);
  trace::record(trace::Kind::owner, self.id, mutex, waiters_.owner);
  self.deaf = !interruptible;
  const Cause cause = park(Reason::mutex, mutex, site);
  self.deaf = false;
  // An interrupt that comes after the hand-over is too late: the mutex is ours.
  return cause == Cause::interrupt ? take_interrupt(self) : Status{};
}

}  // namespace weft
