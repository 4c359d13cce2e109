/// @file
/// The scheduler: who runs next. It knows two verbs. `park` stops the running thread until
/// somebody calls `wake` on it, and every kind of waiting is built from that pair.
///
/// Threads are cooperative: one runs until it parks, yields or ends. So nothing here needs a
/// lock. Each OS thread has a scheduler of its own, and threads never move between them.
#pragma once

#include <weft/sched/thread.hpp>
#include <weft/trace/trace.hpp>

namespace weft {

/// How many threads may run in a row before the scheduler asks whether the idle thread is due.
inline constexpr int busy_streak = 64;

struct Scheduler {
  Thread* current = nullptr;
  ThreadQueue run_queue;       ///< Runnable threads, first come first served.
  std::uint64_t switches = 0;  ///< Numbers the switches, in traces and in gdb.
  RuntimeState runtime;
  int streak_left = busy_streak;
  bool observed = false;  ///< A trace, a callback or a sanitizer wants to see every switch.

  Thread* idle = nullptr;  ///< Runs when no other thread can. The timer layer supplies it.
  bool (*idle_is_due)() = nullptr;
  void (*on_switch_out)() = nullptr;
  void (*on_switch_in)() = nullptr;

  List<Thread, &Thread::in_all> all;  ///< Every thread but the idle one, oldest first.
  ThreadId last_id = primordial_id;
  Thread* ended = nullptr;  ///< A thread cannot free the stack it stands on, so it waits here.
  Thread primordial;        ///< Whoever first called Weft, on the OS thread's own stack.
  Stack primordial_stack;
};

extern constinit thread_local Scheduler scheduler;

/// Adopts the caller as the primordial thread.
[[gnu::cold]] Thread& start_scheduler();

/// The running thread.
inline Thread& this_thread() { return scheduler.current ? *scheduler.current : start_scheduler(); }

/// Called when nothing can run and nothing is left that could change that. Ends the program,
/// normally or with a report of the deadlock, or else waits for a signal and returns.
[[gnu::cold]] void handle_standstill();

/// The switch itself: `next` becomes the current thread and gets the processor.
[[gnu::always_inline]] inline void enter(Thread& self, Thread& next) {
  ++scheduler.switches;
  scheduler.current = &next;
  next.state = State::running;
  if (next.evicted) [[unlikely]]
    return next.stack->sharing->switch_to_evicted(self, next);
  switch_context(self.context, next.context, scheduler.runtime);
}

/// enter, with the trace, callbacks and sanitizer told before and after.
void enter_observed(Thread& self, Thread& next);

/// Runs `next` in place of `self`, and returns when some thread switches back. The caller has
/// already queued or parked `self`.
[[gnu::always_inline]] inline void switch_to(Thread& self, Thread& next) {
  if (scheduler.observed) [[unlikely]]
    return enter_observed(self, next);
  enter(self, next);
}

/// Chooses the thread to run after `self`, and takes it off the run queue.
inline Thread& pick_next(Thread& self) {
  if (self.resumer) return *std::exchange(self.resumer, nullptr);
  while (scheduler.run_queue.empty()) {
    if (scheduler.idle) return *scheduler.idle;
    handle_standstill();
  }
  // Busy threads must not starve timers and I/O, which only the idle thread looks at.
  if (--scheduler.streak_left == 0) [[unlikely]] {
    scheduler.streak_left = busy_streak;
    if (scheduler.idle && scheduler.idle_is_due()) return *scheduler.idle;
  }
  return scheduler.run_queue.pop_front();
}

inline void make_runnable(Thread& thread) {
  thread.state = State::runnable;
  scheduler.run_queue.push_back(thread);
}

/// The first half of park: notes what `self` waits for, and joins the WaitQueue if that is one.
inline void mark_parked(Thread& self, Reason reason, std::uintptr_t object, Site site) {
  trace::record(trace::Kind::park, self.id, object, trace::address(site),
                static_cast<unsigned>(reason));
  self.state = State::parked;
  self.reason = reason;
  self.object = object;
  if (WaitQueue* queue = wait_queue_of(self)) queue->push_back(self);
}

/// Stops the running thread until it is woken, and returns what woke it.
[[gnu::always_inline]] inline Cause park(Reason reason = Reason::other, std::uintptr_t object = 0,
                                         Site site = here()) {
  Thread& self = this_thread();
  mark_parked(self, reason, object, site);
  switch_to(self, pick_next(self));
  return scheduler.current->cause;
}

/// Moves a parked thread to the back of the run queue; the caller goes on running. The first wake
/// wins: a thread that is not parked is left alone.
inline void wake(Thread& thread, Cause cause = Cause::thread, int descriptor = 0) {
  if (thread.state != State::parked) return;
  trace::record(trace::Kind::wake, thread.id, scheduler.current->id, descriptor,
                static_cast<unsigned>(cause));
  if (WaitQueue* queue = wait_queue_of(thread)) queue->remove(thread);
  thread.cause = cause;
  make_runnable(thread);
}

/// Lets every runnable thread go first. If there is none, timers and I/O get a look instead.
inline void yield() {
  Thread& self = this_thread();
  const bool alone = scheduler.run_queue.empty() && !self.resumer;
  if (alone && !scheduler.idle) return;
  self.reason = Reason::other;
  make_runnable(self);
  switch_to(self, alone ? *scheduler.idle : pick_next(self));
}

/// Puts a note of your own on the running thread's lane of the timeline.
inline void mark(std::string_view text) {
  trace::record_text(trace::Kind::mark, this_thread().id, text);
}

/// Each sets a function that a thread calls as it stops, or as it goes on again, and returns the
/// one set before. The function must not block.
using SwitchCallback = void (*)();
SwitchCallback set_switch_out_callback(SwitchCallback callback);
SwitchCallback set_switch_in_callback(SwitchCallback callback);

}  // namespace weft
