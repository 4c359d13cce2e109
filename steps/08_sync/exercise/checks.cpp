#include <check.hpp>
#include <weft/sched/lifecycle.hpp>
#include <weft/sync/mutex.hpp>

using namespace check;
using namespace weft;
using std::chrono::milliseconds;

namespace {

constexpr Nanos ms = 1'000'000;

Mutex mutex;
const WaitQueue& queue = *reinterpret_cast<WaitQueue*>(&mutex);  // its only member
static_assert(sizeof(Mutex) >= sizeof(WaitQueue));

// A template, since the shipped Mutex has no lock_for.
template <class AnyMutex>
Status lock_for(AnyMutex& any, int length) {
  if constexpr (requires { any.lock_for(forever); }) {
    return any.lock_for(milliseconds(length));
  } else {
    fail("Mutex has no lock_for(Timeout)");
  }
}

// Starts a thread, and lets it run until it waits. Its letter is its argument.
Thread& start(const char* letter, void* (*function)(void*)) {
  Thread& thread = **create_thread(function, const_cast<char*>(letter));
  thread.kept = true;
  yield();
  return thread;
}

void* lock_and_note(void* letter) {
  const Lock lock(mutex);
  note(*static_cast<char*>(letter));
  yield();
  return nullptr;
}

void take() {
  expect(mutex.try_lock(), "try_lock returns false although the mutex is free");
  expect(queue.owner == this_thread().id, "try_lock returns true, but its caller is not the owner");
}

void let_go() {
  const std::uint64_t switches = scheduler.switches;
  const Status unlocked = mutex.unlock();
  expect(scheduler.switches == switches, "unlock switches; the unlocking thread should go on");
  expect(bool(unlocked), "unlock fails although its caller holds the mutex");
}

// How the last lock_for ended.
struct {
  bool returned, held, pending;
  int error;
  Nanos took;
} timed;

Status lock_and_look(int length) {
  const Nanos before = now();
  const Status status = lock_for(mutex, length);
  const Thread& self = this_thread();
  timed = {true, queue.owner == self.id, self.interrupted, status.error().code, now() - before};
  expect(timed.held || !status, "lock_for succeeds although its caller does not hold the mutex");
  expect(!timed.held || status, "lock_for fails with \"%s\" although its caller holds the mutex",
         status.error().message().c_str());
  return status;
}

void* lock_for_50(void* letter) {
  if (!lock_and_look(50)) return nullptr;
  note(*static_cast<char*>(letter));
  let_go();
  return nullptr;
}

Thread& timed_waiter() {
  expecting("lock_for parks until the mutex is handed over, or its time runs out");
  Thread& thread = start("T", lock_for_50);
  expect(!timed.returned, "lock_for gives up without waiting");
  expect(thread.state == State::parked && thread.waiting_in == &queue,
         "lock_for does not park in the mutex's queue, so no unlock can find it");
  expect(thread.why.reason == Reason::mutex, "lock_for does not park for Reason::mutex");
  return thread;
}

}  // namespace

CHECK("try_lock takes a free mutex, and no other") {
  take();
  expect(!mutex.try_lock(), "try_lock returns true although its caller holds the mutex already");
  start("A", [](void*) -> void* {
    expect(!mutex.try_lock(), "try_lock returns true although another thread holds the mutex");
    note('A');
    return nullptr;
  });
  expect(noted("A"), "try_lock waits");
  expect(queue.owner == this_thread().id, "a try_lock that failed has changed the owner");
}

CHECK("with no waiter, unlocking frees the mutex") {
  take();
  expecting("unlock returns when nobody waits");
  let_go();
  expect(!mutex.locked(), "nobody is waiting, but the mutex stays locked");
}

CHECK("only the owner can unlock") {
  expect(mutex.unlock().error().code == EPERM, "unlocking a free mutex does not fail with EPERM");
  take();
  start("A", [](void*) -> void* {
    expect(mutex.unlock().error().code == EPERM,
           "unlocking another thread's mutex does not fail with EPERM");
    return nullptr;
  });
  expect(queue.owner == this_thread().id, "an unlock that failed has changed the owner");
}

CHECK("a waiter is woken, and holds the mutex from that moment") {
  take();
  const Thread& thread = start("A", lock_and_note);
  expecting("hand_over passes the mutex to the only waiter");
  let_go();
  expect(thread.state != State::parked, "the waiter is not woken, so it would wait for ever");
  expect(queue.empty(), "the woken thread is still in the mutex's queue");
  expect(mutex.locked(),
         "the mutex is free until the waiter runs, so another thread can take it as well: `owner` "
         "must get the waiter's id, and after the wake that waiter is no longer `first`");
  expect(queue.owner != this_thread().id,
         "the thread that unlocked the mutex still holds it: `owner` must get the id of the "
         "waiter, not of the running thread");
  expect(queue.owner == thread.id, "the owner is not the thread that was woken");
  expect(thread.cause == Cause::thread, "the waiter is not woken with Cause::thread");
}

CHECK("the mutex passes down the queue, and nobody jumps it") {
  take();
  const Thread* threads[] = {&start("A", lock_and_note), &start("B", lock_and_note),
                             &start("C", lock_and_note)};
  let_go();
  int woken = 0;
  for (const Thread* each : threads) woken += each->state != State::parked;
  expect(woken == 1, "%d waiters were woken instead of one", woken);
  expect(threads[0]->state != State::parked,
         "a later waiter got the mutex ahead of the longest one");
  expect(queue.owner == threads[0]->id, "the owner is not the thread that was woken");
  expect(queue.first == threads[1], "the other waiters were lost from the queue");
  mutex.lock();
  expect(noted("ABC"), "the waiters held the mutex as \"%s\" instead of \"ABC\"", notes());
}

CHECK("lock_for takes a free mutex at once, and only once") {
  const bool locked = bool(lock_and_look(50));
  expect(locked && timed.took == 0, "lock_for does not take a free mutex at once");
  expect(lock_for(mutex, 50).error().code == EDEADLK,
         "lock_for does not fail with EDEADLK when its caller holds the mutex already");
  expect(queue.owner == this_thread().id, "a lock_for that failed has changed the owner");
}

CHECK("a timeout of zero still takes a free mutex") {
  expect(bool(lock_and_look(0)), "lock_for gives up on a timeout of zero before it has tried");
}

CHECK("lock_for waits its turn") {
  take();
  start("A", lock_and_note);
  timed_waiter();
  start("B", lock_and_note);
  let_go();
  mutex.lock();
  expect(noted("ATB"), "T used lock_for, and the order was \"%s\" instead of \"ATB\"", notes());
  expect(!timed.pending, "lock_for leaves an interrupt pending although none came");
}

CHECK("lock_for gives up when its time runs out") {
  take();
  timed_waiter();
  const Thread& behind = start("B", lock_and_note);
  sleep_for(milliseconds(200));
  expect(timed.returned, "lock_for still waits after its time has run out");
  expect(timed.error == ETIME, "lock_for ran out of time, but does not fail with ETIME");
  expect(timed.took / ms == 50, "lock_for gave up after %ld ms instead of 50", timed.took / ms);
  expect(queue.owner == this_thread().id, "a lock_for that failed has changed the owner");
  expect(queue.first == &behind && queue.last == &behind,
         "after lock_for gave up, the queue does not hold just the waiter that was behind it");
}

CHECK("an interrupt ends lock_for") {
  take();
  interrupt(timed_waiter());
  yield();
  expect(timed.returned, "lock_for still waits after an interrupt");
  expect(timed.error != ETIME,
         "lock_for takes an interrupt for a timeout, and fails with ETIME: the Status of the wait "
         "says which it was");
  expect(timed.error == EINTR, "lock_for was interrupted, but does not fail with EINTR");
  expect(!timed.pending, "lock_for fails with EINTR, and leaves the interrupt pending as well");
}

CHECK("an interrupt after the hand-over loses neither itself nor the mutex") {
  take();
  Thread& thread = timed_waiter();
  let_go();
  interrupt(thread);
  yield();
  expect(timed.returned, "lock_for still waits after the hand-over");
  expect(timed.error == EINTR || timed.pending,
         "an interrupt that came after the hand-over is lost: neither reported nor pending");
  expect(timed.error != EINTR || !timed.pending,
         "lock_for fails with EINTR, and leaves the interrupt pending as well");
}

CHECK("a pending interrupt matters only if lock_for has to wait") {
  interrupt(this_thread());
  expect(bool(lock_and_look(50)),
         "lock_for refuses a free mutex because an interrupt is pending: only a wait can be "
         "interrupted");
  expect(timed.pending, "lock_for takes a free mutex, and loses the interrupt that was pending");
  expect(lock_for(mutex, 50).error().code == EDEADLK,
         "with an interrupt pending, lock_for does not fail with EDEADLK for the mutex's holder");
  start("T", [](void* letter) {
    interrupt(this_thread());
    return lock_for_50(letter);
  });
  expect(queue.empty(), "lock_for waits although an interrupt was pending when it began");
  expect(timed.error == EINTR,
         "lock_for must wait and has an interrupt pending, but gives no EINTR");
}
