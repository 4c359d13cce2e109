#include <weft/locks/semaphore.hpp>

#include <climits>

#include <weft/locks/hand_over.hpp>

namespace weft {

Status Semaphore::acquire(Timeout timeout, Site site) {
  if (const Status calm = check_interrupt(this_thread()); !calm) return calm;
  if (try_acquire(site)) return {};
  const GiveUp give_up = [](WaitQueue& waiters, const Thread&, bool granted) {
    if (granted) reinterpret_cast<Semaphore&>(waiters).release();
  };
  return wait_for_hand_over({Reason::semaphore}, waiters_, timeout, give_up, site);
}

bool Semaphore::try_acquire(Site site) {
  waiters_.note_use(Reason::semaphore, site);
  if (units_ == 0) return false;
  --units_;
  record(trace::Kind::acquire, this_thread());
  return true;
}

Status Semaphore::release(Site site) {
  waiters_.note_use(Reason::semaphore, site);
  if (units_ == UINT_MAX) return Error{EOVERFLOW};
  ++units_;
  record(trace::Kind::release, this_thread());
  if (Thread* next = waiters_.first) {
    wake(*next);
    --units_;
    record(trace::Kind::acquire, *next);
  }
  return {};
}

void Semaphore::record(trace::Kind kind, const Thread& thread) const {
  trace::record(kind, thread.id, trace::address(&waiters_), units_,
                static_cast<unsigned>(Reason::semaphore));
}

}  // namespace weft
