/// @file
/// A reader/writer lock: any number of threads may share it, or one may have it alone.
#pragma once

#include <weft/sync/wait_queue.hpp>

namespace weft {

/// Threads get it in order of arrival, so neither readers nor writers can starve. A reader waits
/// behind a writer that is waiting, and so must not take it a second time. std::scoped_lock and
/// std::shared_lock work with it.
class SharedMutex {
 public:
  /// Takes it for writing. Waits through any interrupt, which stays pending. Aborts the program if
  /// the caller has it for writing already.
  void lock(Site site = trace::past_std(here())) { insist(Reason::write_lock, site); }
  /// The same, but for reading.
  void lock_shared(Site site = trace::past_std(here())) { insist(Reason::read_lock, site); }

  /// As lock, but ETIME after `timeout`, EINTR if interrupted, and EDEADLK where lock would abort.
  Status lock_for(Timeout timeout, Site site = here()) {
    return take({Reason::write_lock}, timeout, site);
  }
  /// As lock_for, but for reading.
  Status lock_shared_for(Timeout timeout, Site site = here()) {
    return take({Reason::read_lock}, timeout, site);
  }

  /// Takes it for writing if that needs no wait, and says whether it did.
  [[nodiscard]] bool try_lock(Site site = trace::past_std(here())) {
    return try_take(Reason::write_lock, site);
  }
  /// The same, but for reading.
  [[nodiscard]] bool try_lock_shared(Site site = trace::past_std(here())) {
    return try_take(Reason::read_lock, site);
  }

  Status unlock();         ///< Lets go of it. EPERM unless the caller has it for writing.
  Status unlock_shared();  ///< Lets go of a share. EPERM if there is no reader.

  [[nodiscard]] unsigned readers() const { return readers_; }  ///< How many share it now.
  WaitQueue& queue() { return waiters_; }                      ///< For tools.

 private:
  void insist(Reason use, Site site);
  Status take(Why why, Timeout timeout, Site site);
  bool try_take(Reason use, Site site);
  [[nodiscard]] bool is_free_for(Reason use) const;
  void grant(const Thread& thread, Reason use, Site site = nullptr);
  void take_back(const Thread& thread, Reason use);
  void admit_waiters();

  WaitQueue waiters_;  // its owner is the writer
  unsigned readers_ = 0;
};

}  // namespace weft
