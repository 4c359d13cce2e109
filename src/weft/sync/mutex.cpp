#include <weft/sync/mutex.hpp>

namespace weft {

Status Mutex::wait_for_hand_over(bool interruptible, Site site) {
  Thread& self = this_thread();
  if (waiters_.owner == self.id) {
    if (!interruptible) blame("locks a mutex that it already holds");
    return Error{EDEADLK};
  }
  const Cause cause = park({Reason::mutex, interruptible}, &waiters_, site);
  // An interrupt that comes after the hand-over is too late: the mutex is ours.
  return cause == Cause::interrupt ? take_interrupt(self) : Status{};
}

}  // namespace weft
