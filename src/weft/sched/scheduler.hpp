/// @file
/// The scheduler. `park` stops the running thread until somebody calls `wake` on it, and every kind
/// of waiting is built from that pair.
///
/// Threads are cooperative: one runs until it parks, yields or ends. So nothing here needs a
/// lock. Each OS thread has a scheduler of its own, and threads never move between them.
///
/// Other layers change what happens at a switch through two seams: `find_work` and `detour`.
#pragma once

#include <weft/base/report.hpp>
#include <weft/sched/thread.hpp>
#include <weft/trace/events.hpp>

namespace weft {

struct Scheduler {
  Thread* current = nullptr;
  ThreadQueue run_queue;       ///< Runnable threads. The one at the front runs next.
  std::uint64_t switches = 0;  ///< Numbers the switches, in traces and in gdb.
  std::uint32_t id = 0;        ///< Different for each scheduler.
  RuntimeState runtime;        ///< Where this OS thread keeps errno and its exceptions.

  bool watchful = false;          ///< Ask find_work before every switch.
  void (*find_work)() = nullptr;  ///< May put a thread at the front; must, if the queue is empty.
  Detour detour = nullptr;        ///< What each new thread gets as its own.

  List<Thread, &Thread::in_all> all;  ///< Every thread, oldest first.
  ThreadId last_id = primordial_id;
  Thread* ended = nullptr;  ///< A thread cannot free the stack it stands on, so it waits here.
  Thread primordial;        ///< Whoever first called Weft, on the OS thread's own stack.
  Stack primordial_stack;
};

extern constinit thread_local Scheduler scheduler;

/// Adopts the caller as the primordial thread, and then calls `on_scheduler_start`, if it is set.
[[gnu::cold]] Thread& start_scheduler();
extern void (*on_scheduler_start)();

/// The running thread.
inline Thread& this_thread() { return scheduler.current ? *scheduler.current : start_scheduler(); }

/// Puts a thread at the back of the run queue. It must be in no queue.
inline void make_runnable(Thread& thread) {
  invariant(thread.state != State::runnable, "a thread is in the run queue only once");
  thread.state = State::runnable;
  scheduler.run_queue.push_back(thread);
}

/// The same, but at the front.
inline void run_next(Thread& thread) {
  invariant(thread.state != State::runnable, "a thread is in the run queue only once");
  thread.state = State::runnable;
  scheduler.run_queue.push_front(thread);
}

/// Runs the thread at the front of the run queue, and returns when the caller's turn comes again.
/// The caller has already queued, parked or ended itself. Every switch is made here.
[[gnu::always_inline]] inline void schedule() {
  invariant(scheduler.current->state != State::running, "a thread stops before it calls schedule");
  if (scheduler.run_queue.empty() || scheduler.watchful) [[unlikely]]
    scheduler.find_work();

  Thread& self = *scheduler.current;
  Thread& next = scheduler.run_queue.pop_front();
  invariant(next.state == State::runnable, "every thread in the run queue is runnable");
  next.state = State::running;
  if (&next == &self) return;

  scheduler.current = &next;
  ++scheduler.switches;
  if (next.detour) [[unlikely]]
    return next.detour(self, next);
  switch_context(self.context, next.context, scheduler.runtime);
}

/// Lets every runnable thread go first.
inline void yield() {
  Thread& self = this_thread();
  self.why = {};
  make_runnable(self);
  schedule();
}

/// Stops the running thread until it is woken, and returns what woke it. Meanwhile it stands at
/// the back of `queue`, if there is one, where a waker can find it.
[[gnu::always_inline]] inline Cause park(Why why = {.interruptible = false},
                                         ThreadQueue* queue = nullptr, Site site = here()) {
  Thread& self = this_thread();
  self.state = State::parked;
  self.why = why;
  self.waiting_in = queue;
  if (queue) queue->push_back(self);
  trace::park(self.id, why.reason, queue ? trace::address(queue) : why.object, site);
  schedule();
  return scheduler.current->cause;
}

/// Moves a parked thread to the back of the run queue; the caller goes on running. The first wake
/// wins: a thread that is not parked is left alone. `detail` is only for the trace.
inline void wake(Thread& thread, Cause cause = Cause::thread, int detail = 0) {
  if (thread.scheduler_id != scheduler.id) blame("wakes a thread of another OS thread's scheduler");
  if (thread.state != State::parked) return;
  trace::wake(thread.id, cause, scheduler.current->id, detail);
  if (thread.waiting_in) thread.waiting_in->remove(thread);
  thread.cause = cause;
  make_runnable(thread);
}

/// Wakes every thread of a queue, longest waiter first.
inline void wake_all(ThreadQueue& queue, Cause cause = Cause::thread) {
  while (!queue.empty()) wake(*queue.first, cause);
}

/// Asks a thread to give up its current wait, or its next one if it is not in one.
inline void interrupt(Thread& thread) {
  thread.interrupted = true;
  if (thread.why.interruptible) wake(thread, Cause::interrupt);
}

}  // namespace weft
