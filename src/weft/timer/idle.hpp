/// @file
/// The idle thread. It runs when no other thread can, and is the only one that ever blocks in
/// the OS. It waits there until the first deadline, or until an event comes from outside.
#pragma once

#include <weft/base/clock.hpp>
#include <weft/sched/scheduler.hpp>

namespace weft {

using trace::idle_id;

/// How long busy threads may keep the idle thread out, give or take a tick of coarse_now.
inline constexpr Nanos max_neglect = 1'000'000;

/// Events from outside the program. The poll layer supplies this once a descriptor is watched.
struct EventSource {
  [[nodiscard]] virtual bool has_waiters() const = 0;
  /// Waits at most `timeout`, which may be 0 or `never`, and wakes threads whose events came.
  virtual void wait(Nanos timeout) = 0;

 protected:
  ~EventSource() = default;
};

struct Idle {
  Thread* thread = nullptr;
  EventSource* events = nullptr;
  ThreadQueue nappers;  ///< Asleep for no time: they wake at the next turn, which must not block.
  Nanos last_turn = 0;
  Nanos next_turn = 0;             ///< By when it must run again, however busy the others are.
  bool always_watchful = false;    ///< Somebody needs find_work even while nobody waits.
  void (*standstill)() = nullptr;  ///< The find_work from before there was an idle thread.
};

extern constinit thread_local Idle idle;

/// Makes the idle thread and the sleep queue, unless they exist.
[[gnu::cold]] Status start_idle_thread();

/// Wakes whoever is due or has an event, without waiting. Any thread may call it.
void wake_whoever_is_due();

/// Call before waiting for something that only the idle thread looks at.
inline Status need_idle_thread() {
  if (const Status started = idle.thread ? Status{} : start_idle_thread(); !started) return started;
  if (!std::exchange(scheduler.watchful, true)) idle.next_turn = now() + max_neglect;
  return {};
}

/// For ppoll and its kin: fills `storage` and returns it, or null for `never`.
inline const timespec* as_timespec(Nanos timeout, timespec& storage) {
  storage = {timeout / one_second, timeout % one_second};
  return timeout == never ? nullptr : &storage;
}

}  // namespace weft
