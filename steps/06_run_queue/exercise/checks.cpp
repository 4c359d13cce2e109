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

CHECK("pick_next takes a thread off the queue") {
  const Thread& thread = start("A", note_self);
  suspect("pick_next does not return although a thread is runnable");
  const Thread& next = pick_next(this_thread());
  expect(&next != &this_thread(), "pick_next chose the running thread, and not the one that waits");
  expect(&next == &thread, "pick_next did not choose the only runnable thread");
  expect(scheduler.run_queue.empty(), "the chosen thread is still in the run queue");
}

CHECK("threads run in the order in which they came") {
  const Thread* threads[] = {&start("A", note_self), &start("B", note_self),
                             &start("C", note_self)};
  expect(length_of(scheduler.run_queue) == 3, "three threads were queued, but the queue holds %d",
         length_of(scheduler.run_queue));
  for (const Thread* thread : threads) {
    const Thread& next = pick_next(this_thread());
    expect(&next != threads[2] || &next == thread,
           "the newest thread runs first: that is a stack, and the oldest would starve");
    expect(&next == thread, "%s was chosen where %s had waited longer", name_of(next),
           name_of(*thread));
  }
}

CHECK("threads that yield take turns") {
  for (const char* name : {"A", "B", "C"}) {
    start(name, [] {
      for (int turn = 0; turn < 2; ++turn, yield()) note_self();
    });
  }
  suspect("the run queue broke while threads were yielding");
  for (int turn = 0; turn < 3; ++turn) yield();
  expect(noted("ABCABC"), "three threads that yield ran as %s instead of ABCABC", notes());
}

CHECK("wake makes a parked thread runnable, and its caller goes on") {
  Thread& thread = parked("A");
  suspect("wake switched away from its caller, who was in no queue and never came back");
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
  static WaitQueue waiters;
  const auto wait = [] { park(Reason::condition, trace::address(&waiters)); };
  Thread& first = parked("A", wait);
  const Thread& second = parked("B", wait);
  wake(first);
  expect(waiters.first != &first, "the woken thread is still in its wait queue");
  expect(waiters.first == &second,
         "the other waiter was lost: leave the wait queue before joining the run queue");
}

CHECK("with nothing to run, the idle thread is chosen") {
  Thread idle;
  this_thread();
  scheduler.idle = &idle;
  suspect("pick_next takes from an empty run queue, or does not know the idle thread");
  expect(&pick_next(this_thread()) == &idle, "the run queue is empty, but idle was not chosen");
}

CHECK("busy threads do not shut the idle thread out") {
  Thread idle;
  Thread& busy = start("A", note_self);
  scheduler.idle = &idle;
  scheduler.idle_is_due = [] { return true; };
  int turns = 0;
  for (; turns <= busy_streak && &pick_next(this_thread()) != &idle; ++turns) make_runnable(busy);
  expect(turns > 0, "the idle thread was chosen ahead of a runnable thread");
  expect(turns <= busy_streak, "the idle thread never gets a turn while others are busy");
}

CHECK("a coroutine goes back to its resumer") {
  Thread resumer;
  start("A", note_self);
  this_thread().resumer = &resumer;
  expect(&pick_next(this_thread()) == &resumer && !this_thread().resumer,
         "a thread's `resumer` must run next, and only once: keep the starter's first line");
}

CHECK("the program ends after its last thread") {
  std::atexit(pass);
  start("A", note_self);
  suspect("with no runnable thread and no idle thread, call handle_standstill and look again");
  exit_thread();
}
