/// @file
/// A semaphore: a count of units, and a queue of the threads that wait for one.
#pragma once

#include <weft/sync/wait_queue.hpp>

namespace weft {

/// Unlike a condition's signal, a unit that nobody waits for is kept. One that somebody waits for
/// goes straight to the longest waiter, so no thread can jump the queue.
class Semaphore {
 public:
  constexpr explicit Semaphore(unsigned units = 0) : units_(units) {}

  /// Takes a unit, and waits for one if there is none. ETIME after `timeout`; EINTR if interrupted.
  Status acquire(Timeout timeout = forever, Site site = here());

  /// Takes a unit if there is one, and says whether it did.
  [[nodiscard]] bool try_acquire(Site site = here());

  /// Adds a unit. Any thread may. EOVERFLOW if the count is as high as it can be.
  Status release(Site site = here());

  [[nodiscard]] unsigned units() const { return units_; }  ///< How many are free.
  WaitQueue& queue() { return waiters_; }                  ///< For tools.

 private:
  void record(trace::Kind kind, const Thread& thread) const;

  WaitQueue waiters_;
  unsigned units_;
};

}  // namespace weft
