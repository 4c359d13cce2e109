// What must be true of the scheduler's own records whenever a thread has just been switched to.
#pragma once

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
    if (thread.stack->sharing) REQUIRE(thread.evicted == (thread.stack->occupant != &thread));
    if (thread.resumer) REQUIRE(thread.resumer->reason == Reason::resume);
    if (thread.state != State::parked) continue;

    if (const WaitQueue* queue = wait_queue_of(thread)) {
      REQUIRE(is_in(*queue, thread));
      if (thread.reason == Reason::mutex) REQUIRE(queue->owner != 0 && queue->owner != thread.id);
    }
    if (const Timer* timer = thread.find<Timer>()) {
      REQUIRE(sleep_queue->next_deadline() <= timer->due.deadline);
    }
  }
  REQUIRE(!scheduler.current->evicted);
}
