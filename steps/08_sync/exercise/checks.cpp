#include <check_threads.hpp>
#include <weft/sync/mutex.hpp>

using namespace check;
using namespace weft;

namespace {

Mutex mutex;

void lock_and_note() {
  const Lock lock(mutex);
  note_self();
  yield();
}

Thread& waiter(const char* name, void (*function)() = lock_and_note) {
  Thread& thread = start(name, function);
  yield();
  return thread;
}

}  // namespace

CHECK("with no waiter, unlocking frees the mutex") {
  mutex.lock();
  expecting("hand_over returns when nobody waits");
  mutex.unlock();
  expect(!mutex.locked(), "nobody is waiting, but the mutex stays locked");
}

CHECK("a waiter is woken, and holds the mutex from that moment") {
  mutex.lock();
  const Thread& thread = waiter("A");
  const WaitQueue& queue = *awaited_mutex(thread);
  expecting("hand_over passes the mutex to the only waiter");
  mutex.unlock();
  expect(noted(""), "unlock switched to the waiter; the unlocking thread should go on");
  expect(!is_parked(thread), "the waiter is not woken, so it would wait for ever");
  expect(queue.empty(), "the woken thread is still in the mutex's queue: use wake");
  expect(mutex.locked(),
         "the mutex is free until the waiter runs, so another thread can take it as well");
  expect(queue.owner != this_thread().id, "the thread that unlocked the mutex still holds it");
  expect(queue.owner == thread.id, "the owner is not the thread that was woken");
}

CHECK("only the longest waiter is woken") {
  mutex.lock();
  const Thread* threads[] = {&waiter("A"), &waiter("B"), &waiter("C")};
  const WaitQueue& queue = *awaited_mutex(*threads[0]);
  mutex.unlock();
  expect(length_of(scheduler.run_queue) == 1,
         "%d waiters were woken, and each will think that it holds the mutex",
         length_of(scheduler.run_queue));
  expect(!is_parked(*threads[0]), "a later waiter got the mutex ahead of the longest one");
  expect(queue.owner == threads[0]->id, "the owner is not the thread that was woken");
  expect(length_of(queue) == 2, "the other waiters were lost from the queue");
}

CHECK("the mutex passes down the queue, and nobody jumps it") {
  mutex.lock();
  for (const char* name : {"A", "B", "C"}) waiter(name);
  expecting("the mutex passes to each waiter in turn");
  mutex.unlock();
  mutex.lock();
  expect(noted("ABC"), "the waiters held the mutex as \"%s\" instead of \"ABC\"", notes());
  mutex.unlock();
  expect(!mutex.locked(), "the mutex stays locked after its last holder");
}

CHECK("a waiter can tell a hand-over from an interrupt") {
  mutex.lock();
  const Thread& thread = waiter("A");
  mutex.unlock();
  expect(thread.cause == Cause::thread, "the waiter must be woken with Cause::thread");
}
