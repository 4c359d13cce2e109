/// @file
/// The idle thread. It runs when no other thread can, and is the only one that ever blocks in
/// the OS. It waits there until the first deadline, or until an event comes from outside.
#pragma once

#include <weft/base/clock.hpp>
#include <weft/sched/thread.hpp>

namespace weft {

/// Events from outside the program. The poll layer supplies this once a descriptor is watched.
struct EventSource {
  [[nodiscard]] virtual bool has_waiters() const = 0;
  /// Waits at most `timeout`, which may be 0 or `never`, and wakes threads whose events came.
  virtual void wait(Nanos timeout) = 0;

 protected:
  ~EventSource() = default;
};

struct Idle {
  EventSource* events = nullptr;
  WaitQueue nappers;    ///< Asleep for no time: they wake at the next turn, which must not block.
  WaitQueue observers;  ///< They wake after the next turn too, but can wait for it.
  Nanos last_turn = 0;
};

extern constinit thread_local Idle idle;

/// Makes the idle thread and the sleep queue, unless they exist.
[[gnu::cold]] Status start_idle_thread();

/// For ppoll and its kin: fills `storage` and returns it, or null for `never`.
inline const timespec* as_timespec(Nanos timeout, timespec& storage) {
  storage = {timeout / one_second, timeout % one_second};
  return timeout == never ? nullptr : &storage;
}

/// Records the idle thread going into the OS, and coming back.
void trace_poll_begin(bool by_epoll, Nanos timeout);
void trace_poll_end(bool by_epoll, int ready);

}  // namespace weft
