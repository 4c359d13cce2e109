// What must be true of the scheduler's own records whenever a thread has just been switched to.
#pragma once

#include <weft/policy/turns.hpp>

#include "kernel/support/harness.hpp"

/// Ends the test at once: after one broken rule, the rest of a random run says nothing.
#define REQUIRE(condition)                                                          \
  ((condition) ? void()                                                             \
               : weft::panic("%s:%d: broken at switch %lu: %s", __FILE__, __LINE__, \
                             weft::scheduler.switches, #condition))

inline bool is_in(const weft::ThreadQueue& queue, const weft::Thread& thread) {
  const weft::Thread* previous = nullptr;
  bool found = false;
  for (const weft::Thread& each : queue) {
    REQUIRE(each.in_queue.previous == std::exchange(previous, &each));
    found |= &each == &thread;
  }
  REQUIRE(queue.last == previous);
  return found;
}

inline void check_scheduler() {
  using namespace weft;
  for (const Thread& thread : scheduler.all) {
    REQUIRE((thread.state == State::running) == (&thread == scheduler.current));
    REQUIRE((thread.state == State::runnable) == is_in(scheduler.run_queue, thread));
    if (thread.state != State::parked) continue;

    if (thread.waiting_in) REQUIRE(is_in(*thread.waiting_in, thread));
    if (const WaitQueue* mutex = awaited_mutex(thread)) {
      REQUIRE(mutex->owner != 0 && mutex->owner != thread.id);
    }
    if (const Timer* timer = thread.attachments.find<Timer>()) {
      REQUIRE(sleep_queue->next_deadline() <= timer->due.deadline);
    }
  }
  REQUIRE(!frames_of(*scheduler.current).evicted);

  // Those who wait for a coroutine stand at the front, or just behind it while it gives way.
  bool in_place = true;
  for (const Thread& thread : scheduler.run_queue) {
    REQUIRE(in_place || !is_resuming(thread));
    in_place = is_resuming(thread) || (is_coroutine(thread) && thread.why.reason == Why{}.reason);
  }

  // Under a policy, the rest of the run queue is the index over again.
  if (!policies::turns) return;
  auto entry = policies::turns->index.begin();
  for (const Thread& thread : scheduler.run_queue) {
    if (entry == policies::turns->index.begin() && !policies::has_place(thread)) continue;
    REQUIRE(entry != policies::turns->index.end() && entry++->second == &thread);
  }
  REQUIRE(entry == policies::turns->index.end());
}
