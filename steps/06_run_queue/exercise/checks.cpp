#include <check_threads.hpp>

using namespace check;
using namespace weft;

namespace {

void park_then_note() {
  park();
  note_self();
}

// Starts a thread and lets it run until it parks.
Thread& parked(const char* name, void (*function)() = park_then_note) {
  Thread& thread = start(name, function);
  yield();
  expect(is_parked(thread), "a thread that called park is not parked");
  return thread;
}

}  // namespace

CHECK("make_runnable queues a thread") {
  const Thread& thread = start("A", note_self);
  expect(!scheduler.run_queue.empty(), "the new thread is not in the run queue");
  expect(thread.state == State::runnable, "a thread in the run queue must be State::runnable");
  expect(scheduler.run_queue.first == &thread && scheduler.run_queue.last == &thread,
         "the run queue's `first` and `last` must both be its only thread");
}

CHECK("schedule runs the thread at the front") {
  static Thread* seen;
  static State state;
  static int queued;
  Thread& thread = start("A", [] {
    seen = scheduler.current;
    state = seen->state;
    queued = length_of(scheduler.run_queue);
    expect(seen != &scheduler.primordial, "scheduler.current is still the thread that stopped");
    expect(queued == 1, "the chosen thread is still in the run queue");
    expect(state == State::running, "the chosen thread runs, but is not State::running");
    expect(scheduler.switches == 1, "the switch is not counted before it is made");
  });
  yield();
  expect(seen || scheduler.run_queue.first != &thread || scheduler.run_queue.last != &thread,
         "the newest thread runs first: that is a stack, and the oldest would starve");
  expect(seen == &thread, "a thread was runnable, but yield came back without running it");
}

CHECK("a thread that is alone goes on") {
  yield();
  expect(this_thread().state == State::running, "a thread that yields alone is not State::running");
  expect(scheduler.switches == 0, "a switch is counted although the same thread goes on");
}

CHECK("threads that yield take turns") {
  for (const char* name : {"A", "B", "C"}) {
    start(name, [] {
      for (int turn = 0; turn < 2; ++turn, yield()) note_self();
    });
  }
  expecting("every thread that yields runs again");
  for (int turn = 0; turn < 3; ++turn) yield();
  expect(noted("ABCABC"), "three threads that yield ran as %s instead of ABCABC", notes());
}

CHECK("wake makes a parked thread runnable, and its caller goes on") {
  Thread& thread = parked("A");
  expecting("wake returns to its caller");
  wake(thread);
  expect(noted(""), "wake ran the thread at once; it should only queue it");
  expect(!scheduler.run_queue.empty(), "the woken thread is not in the run queue");
  expect(thread.state == State::runnable, "the woken thread is queued but still State::parked");
}

CHECK("a woken thread waits its turn") {
  Thread& woken = parked("W");
  start("A", note_self);
  wake(woken);
  yield();
  expect(!noted("WA"), "the woken thread went to the front of the queue");
  expect(noted("AW"), "after a wake the threads ran as \"%s\" instead of \"AW\"", notes());
}

CHECK("the first wake wins") {
  static Cause seen;
  Thread& thread = parked("A", [] { seen = park(); });
  start("B", note_self);
  wake(thread, Cause::timer);
  wake(thread, Cause::interrupt);
  expect(
      length_of(scheduler.run_queue) == 2 && scheduler.run_queue.first != scheduler.run_queue.last,
      "a thread that is woken twice is queued twice, which breaks the queue's links");
  yield();
  expect(seen != Cause::interrupt, "the second wake overwrote the cause of the first");
  expect(seen == Cause::timer, "wake does not store the cause, so park cannot return it");

  wake(thread);
  expect(scheduler.run_queue.empty(), "wake queued a thread that has ended");
  wake(this_thread());
  expect(scheduler.run_queue.empty(), "wake queued the thread that is running");
}

CHECK("a woken thread leaves the queue it waited in") {
  static ThreadQueue waiters;
  const auto wait = [] { park({}, &waiters); };
  Thread& first = parked("A", wait);
  const Thread& second = parked("B", wait);
  wake(first);
  expect(waiters.first != &first, "the woken thread is still in its wait queue");
  expect(waiters.first == &second,
         "the other waiter was lost: leave the wait queue before joining the run queue");
}

CHECK("with an empty run queue, find_work is asked") {
  this_thread();
  scheduler.find_work = [] { wake(scheduler.primordial, Cause::timer); };
  expecting("with an empty run queue, schedule calls find_work first");
  expect(park() == Cause::timer, "the run queue was empty, but find_work was not called");
}

CHECK("find_work is asked before every switch only if the scheduler is watchful") {
  static Thread& favourite = parked("F");
  scheduler.find_work = [] {
    if (is_parked(favourite)) run_next(favourite);
  };
  start("A", note_self);
  yield();
  expect(noted("A"), "find_work is called although a thread is runnable and nobody is watchful");
  scheduler.watchful = true;
  start("B", note_self);
  yield();
  expect(!noted("AB"), "the scheduler is watchful, but find_work is not called");
  expect(noted("AFB"), "find_work put a thread at the front, but another ran first");
}

CHECK("a switch to a thread with a detour goes through it") {
  Thread& thread = start("A", note_self);
  thread.detour = [](Thread& self, Thread& next) {
    expect(scheduler.current == &next, "the detour is called before scheduler.current has changed");
    note('d');
    switch_context(self.context, next.context, scheduler.runtime);
  };
  expecting("the detour makes the switch, and schedule makes no other");
  yield();
  expect(noted("dA"), "the next thread has a detour, but the switch did not go through it");
}

CHECK("the program ends after its last thread") {
  std::atexit(pass);
  start("A", note_self);
  expecting("with an empty run queue, schedule calls find_work first");
  exit_thread();
}
