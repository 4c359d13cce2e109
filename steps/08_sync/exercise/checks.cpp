#include <check.hpp>
#include <weft/sched/lifecycle.hpp>
#include <weft/sync/mutex.hpp>

using namespace check;
using namespace weft;
using std::chrono::milliseconds;

namespace {

constexpr Nanos ms = 1'000'000;

Mutex mutex;
WaitQueue& queue = *reinterpret_cast<WaitQueue*>(&mutex);  // its only member
static_assert(sizeof(Mutex) >= sizeof(WaitQueue));

// A template, since the shipped Mutex has no lock_for.
template <class AnyMutex>
Status lock_for(AnyMutex& any, Timeout timeout) {
  if constexpr (requires { any.lock_for(forever); }) {
    return any.lock_for(timeout);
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
  const bool taken = mutex.try_lock();
  expect(taken || !mutex.locked(),
         "try_lock takes a free mutex, but returns false: it must return true if the mutex was "
         "free when it was called");
  expect(
      taken,
      "try_lock returns false although the mutex is free: when there is no owner, it must take it");
  expect(queue.owner == this_thread().id,
         "try_lock returns true, but its caller is not the owner: it must store the running "
         "thread's id in `owner`");
}

int unlocks_made = 0;

void let_go() {
  ++unlocks_made;
  const std::uint64_t switches = scheduler.switches;
  const Status unlocked = mutex.unlock();
  expect(scheduler.switches == switches,
         "unlock switches; it must only wake a waiter, and let the unlocking thread go on");
  expect(bool(unlocked),
         "unlock fails with %s although its caller holds the mutex: it must succeed if `owner` was "
         "the caller when it was called, whatever the hand-over then does",
         error_name(unlocked.error().code));
}

void expect_refused(const char* whose) {
  const ThreadId owner = queue.owner;
  const Thread* first = queue.first;
  const int code = mutex.unlock().error().code;
  expect(code != 0,
         "unlock succeeds on %s: whenever `owner` is not its caller's id, it must fail with EPERM",
         whose);
  expect(code == EPERM, "unlock refuses %s with %s, but the error for that is EPERM", whose,
         error_name(code));
  expect(queue.owner == owner,
         "an unlock that failed has changed the owner: a refusal must change nothing");
  expect(queue.first == first,
         "an unlock that failed has woken a waiter: a refusal must change nothing");
}

// How the last lock_for ended.
struct {
  bool returned, held, pending;
  int error;
  Nanos took;
} timed;

Status lock_and_look(Timeout timeout) {
  const Nanos before = now();
  expecting(
      "lock_for waits once, until the hand-over, the timeout or an interrupt, and then returns");
  const Status status = lock_for(mutex, timeout);
  const Thread& self = this_thread();
  timed = {true, queue.owner == self.id, self.interrupted, status.error().code, now() - before};
  expect(timed.held || !status || !mutex.locked(),
         "lock_for succeeds although its caller does not hold the mutex: it may succeed only if it "
         "has taken a free mutex, or been handed it, and otherwise must return an error");
  expect(timed.held || !status,
         "lock_for succeeds, but the mutex has no owner: it must be taken, as try_lock does, and "
         "kept");
  expect(!timed.held || !status.interrupted(),
         "lock_for fails with EINTR although its caller holds the mutex, which nobody would then "
         "unlock: even if an interrupt comes after the hand-over, a failure must never leave its "
         "caller the `owner`");
  expect(!timed.held || status,
         "lock_for fails with %s although its caller holds the mutex: whether it took a free mutex "
         "or was handed it, it must then succeed",
         error_name(timed.error));
  return status;
}

Status lock_and_look(int length) { return lock_and_look(milliseconds(length)); }

void* lock_for_50(void* letter) {
  const ThreadId holder = queue.owner;
  const int unlocks = unlocks_made;
  const Status status = lock_and_look(50);
  expect(unlocks != unlocks_made || queue.owner == holder,
         "nobody has unlocked, but lock_for has changed the owner: only a hand-over gives a waiter "
         "the mutex, and a wait that fails must leave it alone");
  if (!status) return nullptr;
  note(*static_cast<char*>(letter));
  let_go();
  return nullptr;
}

Thread& timed_waiter() {
  expecting("lock_for parks until the mutex is handed over, or its time runs out");
  Thread& thread = start("T", lock_for_50);
  expect(!timed.returned || timed.error != EDEADLK,
         "lock_for fails with EDEADLK when another thread holds the mutex: that error is for the "
         "holder alone, and any other must wait");
  expect(!timed.returned,
         "lock_for fails with %s without waiting, but it must park until its timeout has passed",
         error_name(timed.error));
  expect(thread.state == State::parked && thread.waiting_in == &queue,
         "lock_for does not park in the mutex's queue, so no unlock can find it: it must wait in "
         "`waiters_` itself");
  expect(thread.why.reason == Reason::mutex,
         "lock_for does not park for Reason::mutex, by which deadlock reports and traces know this "
         "wait");
  return thread;
}

void* park_in_queue(void* /*letter*/) {
  park({Reason::mutex, false}, &queue);
  return nullptr;
}

void check_hand_over(const Thread& longest, const Thread* second) {
  const std::uint64_t switches = scheduler.switches;
  expecting("hand_over wakes the longest waiter, and makes it the owner");
  if (!second) {
    if_it_ends_in(Trouble::null_pointer,
                  "hand_over uses a null pointer when it wakes the only waiter: that thread must "
                  "be woken and become the owner, although no other is behind it");
  }
  Mutex::hand_over(queue);
  expect(scheduler.switches == switches,
         "hand_over switches; it must only wake the waiter, which runs later");
  const bool woken = longest.state != State::parked,
             both = second && second->state != State::parked;
  expect(woken || !both,
         "a later waiter is woken ahead of the longest one, which is the queue's `first`");
  expect(woken,
         "the waiter is not woken, so it would wait for ever: hand_over must wake the queue's "
         "`first`");
  expect(!both,
         "hand_over wakes more than one waiter, and each would take the mutex for its own: only "
         "the longest may be woken");
  expect(queue.first != &longest,
         "the woken thread is still in the mutex's queue: it must leave it, as wake makes it");
  expect(queue.first == second,
         "hand_over loses the other waiters from the queue: wake takes out the one that it wakes, "
         "and nothing else may");
  expect(!second || queue.owner != second->id,
         "hand_over wakes one thread and makes another waiter the owner: `owner` must get the id "
         "of the one that is woken");
  expect(queue.owner != 0,
         "hand_over wakes a waiter, but leaves the mutex free until that runs, so another thread "
         "can take it as well: `owner` must get the waiter's id at once");
  expect(queue.owner != this_thread().id,
         "the thread that unlocked the mutex still holds it: `owner` must get the id of the "
         "waiter, not of the running thread");
  expect(queue.owner == longest.id, "hand_over does not make the thread that it woke the owner");
  expect(
      longest.cause == Cause::thread,
      "the waiter is not woken with Cause::thread, so it would take the hand-over for a failure");
}

}  // namespace

CHECK("try_lock takes a free mutex, and no other") {
  this_thread();
  take();
  start("A", [](void*) -> void* {
    expect(!mutex.try_lock(),
           "try_lock returns true although another thread holds the mutex: it may take it only if "
           "there is no owner");
    note('A');
    return nullptr;
  });
  expect(noted("A"),
         "try_lock waits or yields when the mutex is held, but must return false at once");
  expect(
      queue.owner == this_thread().id,
      "a try_lock that failed has changed the owner: it must change nothing if the mutex is held");
  expecting("try_lock returns false if its caller holds the mutex already");
  expect(!mutex.try_lock(),
         "try_lock returns true although its caller holds the mutex already: any owner, even the "
         "caller, means false");
}

CHECK("try_lock can be the first call to Weft") {
  rule("no scheduler may have started yet. this_thread() starts one");
  take();
}

CHECK("hand_over wakes the longest waiter, which holds the mutex from that moment") {
  take();
  const Thread& first = start("A", park_in_queue);
  const Thread& second = start("B", park_in_queue);

  check_hand_over(first, &second);
  queue.owner = this_thread().id;
  check_hand_over(second, nullptr);
}

CHECK("with no waiter, hand_over frees the mutex") {
  take();
  if_it_ends_in(Trouble::null_pointer,
                "hand_over uses a null pointer when nobody waits: an empty queue's `first` is "
                "null, and then it must only free the mutex");
  Mutex::hand_over(queue);
  expect(!mutex.locked(),
         "nobody is waiting, but the mutex stays locked: hand_over must then set `owner` to 0");
}

CHECK("with no waiter, unlocking frees the mutex") {
  take();
  expecting("unlock returns when nobody waits");
  let_go();
  expect(!mutex.locked(),
         "nobody is waiting, but the mutex stays locked after unlock: it must have hand_over free "
         "it, and leave it so");
}

CHECK("only the owner can unlock") {
  this_thread();
  expect_refused("a free mutex");
  take();
  const auto intrude = [](void*) -> void* {
    return expect_refused("another thread's mutex"), nullptr;
  };
  start("A", intrude);
  start("B", park_in_queue);
  start("C", intrude);
}

CHECK("try_lock and unlock never switch") {
  static const char* call;
  create_thread(
      [](void*) -> void* { fail("%s lets another thread run, but must never switch", call); },
      nullptr)
      .check();
  call = "an unlock that fails";
  expect_refused("a free mutex");
  call = "a try_lock that succeeds";
  take();
  call = "a try_lock that fails";
  static_cast<void>(mutex.try_lock());
  call = "an unlock with no waiter";
  let_go();
}

CHECK("the mutex passes down the queue, and nobody jumps it") {
  take();
  const Thread* threads[] = {&start("A", lock_and_note), &start("B", lock_and_note),
                             &start("C", lock_and_note)};
  let_go();
  expect(threads[0]->state != State::parked,
         "unlock wakes no waiter, so they would wait for ever: it must have hand_over pass the "
         "mutex on");
  expect(threads[1]->state == State::parked,
         "unlock wakes more than one waiter: one unlock is one hand-over, which wakes only the "
         "longest");
  expect(queue.owner == threads[0]->id,
         "after unlock, the woken thread is not the owner, so another can take the mutex as well: "
         "`owner` must stay as hand_over sets it");
  expect(!mutex.try_lock(),
         "try_lock takes a mutex that has been handed to a waiter which has yet to run: any owner "
         "means false");
  mutex.lock();
  expect(noted("ABC"),
         "the waiters held the mutex as \"%s\" instead of \"ABC\": each unlock must hand it to the "
         "longest waiter",
         notes());
}

CHECK("hand_over treats every waiter alike") {
  rule(
      "the longest waiter gets the mutex, whether or not its wait is interruptible, and even with "
      "an interrupt pending, as one in `lock` may have");
  take();
  const Thread& first =
      start("A", [](void*) -> void* { return park({Reason::mutex}, &queue), nullptr; });
  Thread& second = start("B", park_in_queue);
  const Thread& third = start("C", park_in_queue);
  interrupt(second);
  check_hand_over(first, &second);
  queue.owner = this_thread().id;
  check_hand_over(second, &third);
  expect(second.interrupted, "hand_over loses the waiter's interrupt, which must stay pending");
}

CHECK("try_lock and unlock ignore a pending interrupt") {
  rule("an interrupt was pending. That matters only to a wait, and must stay pending until one");
  interrupt(this_thread());
  take();
  expect(this_thread().interrupted, "try_lock loses the interrupt");
  let_go();
  expect(this_thread().interrupted, "unlock loses the interrupt");
}

CHECK("lock_for takes a free mutex at once, and only once") {
  start("A", [](void*) -> void* { return yield(), note('A'), nullptr; });
  const std::uint64_t switches = scheduler.switches;
  const bool locked = bool(lock_and_look(50));
  expect(scheduler.switches == switches,
         "lock_for does not take a free mutex at once, but waits, and no unlock will come: a free "
         "mutex is taken with no wait or switch");
  expect(locked, "lock_for fails with %s on a free mutex, but must take it",
         error_name(timed.error));
  expecting("lock_for fails with EDEADLK when its caller holds the mutex already");
  const int code = lock_for(mutex, milliseconds(50)).error().code;
  expect(scheduler.switches == switches,
         "lock_for waits for a mutex that its caller holds already: when `owner` is the caller's "
         "id, it must fail with EDEADLK at once");
  expect(code == EDEADLK,
         "lock_for gives %s when its caller holds the mutex already, but must fail with EDEADLK",
         error_name(code));
  expect(queue.owner == this_thread().id, "a lock_for that failed has changed the owner");
}

CHECK("a timeout of zero still takes a free mutex") {
  expect(bool(lock_and_look(0)),
         "lock_for gives up on a timeout of zero before it has tried: a free mutex is taken "
         "whatever the timeout");
}

CHECK("lock_for waits its turn") {
  take();
  start("A", lock_and_note);
  timed_waiter();
  start("B", lock_and_note);
  let_go();
  for (int turn = 0; turn < 8; ++turn) yield();
  expect(timed.returned,
         "lock_for goes on waiting after the hand-over: it is the owner from then on, and must "
         "succeed with no further wait");
  expect(timed.error == 0,
         "lock_for fails with %s although the mutex was handed to it in time: a wait that succeeds "
         "means that it is the owner",
         error_name(timed.error));
  expect(noted("ATB"),
         "T used lock_for, and the order was \"%s\" instead of \"ATB\": it must keep its place in "
         "the queue, as lock does",
         notes());
  expect(!timed.pending,
         "lock_for leaves an interrupt pending although none came: `interrupted` may be set again "
         "only if this call's wait reported one");
}

CHECK("lock_for gives up when its time runs out") {
  take();
  timed_waiter();
  const Thread& behind = start("B", lock_and_note);
  sleep_for(milliseconds(200));
  expect(timed.returned,
         "lock_for still waits after its time has run out: its wait must end when `timeout` has "
         "passed, and it must then return ETIME");
  expect(timed.error == ETIME,
         "lock_for ran out of time, but does not fail with ETIME: it gives %s, and must pass on "
         "the wait's own error",
         error_name(timed.error));
  expect(timed.took / ms == 50,
         "lock_for gave up after %ld ms instead of 50: it must wait once, for the whole `timeout`",
         timed.took / ms);
  expect(!timed.pending, "lock_for times out, and leaves an interrupt pending although none came");
  expect(queue.owner == this_thread().id, "a lock_for that failed has changed the owner");
  expect(queue.first == &behind && queue.last == &behind,
         "after lock_for gave up, the queue does not hold just the waiter that was behind it: the "
         "timer's wake has taken the caller out already, and the others must be left alone");
}

CHECK("nothing is remembered from one lock_for to the next") {
  take();
  rule(
      "each of these calls passed when it was the first. The caller, and how its wait ended, hold "
      "for that call alone");
  expect(lock_for(mutex, milliseconds(50)).error().code == EDEADLK,
         "the holder's lock_for gives no EDEADLK");
  wake(timed_waiter(), Cause::timer);
  yield();
  expect(timed.error == ETIME, "a later caller's lock_for does not time out");
  timed.returned = false;
  timed_waiter();
  let_go();
  yield();
  expect(noted("T"), "after one lock_for has timed out, another does not get the mutex");
}

CHECK("each timeout counts from its own call") {
  take();
  rule(
      "the same wait passed when it began at time zero. Each call's `timeout` counts from that "
      "call; `wait` takes a Timeout as a length, but a bare number as a time on the clock");
  for (int round = 0; round < 2; ++round) {
    sleep_for(milliseconds(1000));
    start("T", lock_for_50);
    sleep_for(milliseconds(200));
    expect(timed.took / ms == 50, "a lock_for of 50 ms, begun later on the clock, took %ld ms",
           timed.took / ms);
  }
}

CHECK("an interrupt ends lock_for") {
  take();
  Thread& thread = timed_waiter();
  start("B", park_in_queue);
  expect(thread.why.interruptible,
         "lock_for still waits after an interrupt: its `Why` says that it is not interruptible");
  interrupt(thread);
  yield();
  expect(timed.returned,
         "lock_for waits again after an interrupt, but must return the wait's EINTR");
  expect(timed.error != ETIME,
         "lock_for takes an interrupt for a timeout, and fails with ETIME: the Status of the wait "
         "says which it was");
  expect(timed.error == EINTR,
         "lock_for was interrupted, but fails with %s: it must pass on the wait's EINTR",
         error_name(timed.error));
  expect(!timed.pending,
         "lock_for fails with EINTR, and leaves the interrupt pending as well, so it counts twice: "
         "it is put back only when lock_for succeeds");
}

CHECK("an interrupt after the hand-over loses neither itself nor the mutex") {
  take();
  Thread& thread = timed_waiter();
  let_go();
  interrupt(thread);
  yield();
  expect(timed.returned,
         "lock_for still waits after the hand-over, when an interrupt came as well: it is the "
         "owner by then");
  expect(timed.error == EINTR || timed.pending,
         "an interrupt that came after the hand-over is lost: neither reported nor pending. `wait` "
         "has consumed it, so a lock_for that succeeds all the same must set `interrupted` again");
  expect(timed.error != EINTR || !timed.pending,
         "lock_for fails with EINTR, and leaves the interrupt pending as well, so it counts twice");
}

CHECK("a lock_for that fails after the hand-over passes the mutex on") {
  take();
  Thread& thread = timed_waiter();
  const Thread& behind = start("B", lock_and_note);
  let_go();
  interrupt(thread);
  yield();
  expect(behind.state != State::parked,
         "lock_for gives up a mutex that was handed to it, but does not wake the next waiter, "
         "which would wait for ever: it must pass the mutex on, as hand_over does");
}

CHECK("a hand-over in time counts, however late the waiter runs") {
  take();
  timed_waiter();
  let_go();
  virtual_time += 100 * ms;
  rule("the mutex was handed over before the deadline, which passed while the waiter was runnable");
  yield();
  expect(timed.returned && timed.error == 0, "lock_for does not succeed, but gives %s",
         error_name(timed.error));
}

CHECK("an interrupt after the timeout is not lost") {
  take();
  Thread& thread = timed_waiter();
  wake(thread, Cause::timer);
  interrupt(thread);
  yield();
  expect(
      (timed.error == EINTR) != timed.pending,
      "an interrupt that came just after the timeout is %s: `wait` consumes it and says EINTR, "
      "whatever `cause` and the clock say, and lock_for must either report it or leave it pending",
      timed.pending ? "counted twice" : "lost");
}

CHECK("a pending interrupt matters only if lock_for has to wait") {
  interrupt(this_thread());
  expect(bool(lock_and_look(50)),
         "lock_for refuses a free mutex because an interrupt is pending: only a wait can be "
         "interrupted");
  expect(timed.pending,
         "lock_for takes a free mutex, and loses the interrupt that was pending: only a wait may "
         "consume one");
  expect(lock_for(mutex, milliseconds(50)).error().code == EDEADLK,
         "with an interrupt pending, lock_for does not fail with EDEADLK for the mutex's holder: "
         "only a wait can be interrupted");
  expect(this_thread().interrupted,
         "lock_for fails with EDEADLK, and loses the interrupt that was pending");
  start("T", [](void* letter) {
    interrupt(this_thread());
    return lock_for_50(letter);
  });
  expect(queue.empty(),
         "lock_for waits although an interrupt was pending when it began: `wait` looks for one "
         "before it parks, and `park` does not");
  expect(timed.error == EINTR,
         "lock_for must wait and has an interrupt pending, but gives no EINTR: that is the error "
         "of `wait` then, and must be passed on");
  expect(!timed.pending,
         "lock_for fails with EINTR for a pending interrupt, and leaves it pending as well, so it "
         "counts twice: `wait` consumes it");
}

CHECK("two threads in lock_for each have their own wait") {
  take();
  rule(
      "many threads may be in lock_for at once, so each call's thread, timeout and result must be "
      "its own");
  timed_waiter();
  start("U", [](void*) -> void* {
    expect(lock_and_look(20).timed_out() && timed.took == 20 * ms,
           "a second waiter does not time out after its own 20 ms");
    return nullptr;
  });
  start("V", [](void*) -> void* { return lock_and_look(500), nullptr; });
  sleep_for(milliseconds(30));
  Thread& first = *queue.first;
  let_go();
  interrupt(first);
  yield();
  expect(
      first.state == State::zombie && (noted("T") ? first.interrupted : timed.error == EINTR),
      "with other waiters about, the first does not get its own hand-over and its own interrupt");
}

CHECK("a timeout of zero is like any other") {
  take();
  const int code = lock_for(mutex, milliseconds(0)).error().code;
  expect(code == EDEADLK,
         "with a timeout of zero, the holder's lock_for gives %s, not EDEADLK: the holder gets "
         "that error whatever the timeout",
         error_name(code));
  start("T", [](void*) -> void* { return lock_and_look(0), nullptr; });
  sleep_for(milliseconds(200));
  expect(timed.error == ETIME && timed.took < ms,
         "with a timeout of zero and another thread's mutex, lock_for must fail with ETIME in no "
         "time");
}

CHECK("a timeout may be very long, or `forever`") {
  take();
  sleep_for(milliseconds(1000));
  for (static Timeout timeout; const Timeout each : {Timeout(std::chrono::days(99)), forever}) {
    timeout = each;
    start("T", [](void*) -> void* {
      expect(bool(lock_for(mutex, timeout)),
             "with a timeout of %s, lock_for gives up within 98 days: it must wait for the whole "
             "`timeout`",
             is_endless(timeout) ? "`forever`" : "99 days");
      return let_go(), nullptr;
    });
    sleep_for(std::chrono::days(98));
    let_go();
    mutex.lock();
  }
}

CHECK("what ends the wait first decides, even if the mutex is then freed") {
  for (const int code : {ETIME, EINTR}) {
    take();
    timed.returned = false;
    Thread& thread = timed_waiter();
    code == ETIME ? wake(thread, Cause::timer) : interrupt(thread);
    let_go();
    yield();
    expect(timed.error == code && !mutex.locked(),
           "a wait ended with %s, and the mutex was freed before the waiter ran: lock_for must "
           "fail with that error and leave it free, but gives %s",
           error_name(code), error_name(timed.error));
  }
}

CHECK("a waiter that has timed out does not get the mutex") {
  take();
  timed_waiter();
  const Thread& behind = start("B", lock_and_note);
  wake(*queue.first, Cause::timer);  // as the idle thread does, but we unlock before it runs
  let_go();
  expect(queue.owner == behind.id,
         "the mutex did not go to the one thread that still waits: it must go to the queue's "
         "`first`, since one that has timed out has left the queue");
  yield();
  expect(timed.error == ETIME,
         "lock_for ran out of time, but does not fail with ETIME when the mutex has changed hands "
         "meanwhile: it succeeds only if it is the owner itself");
}

CHECK("the holder gets EDEADLK even if others wait") {
  take();
  start("A", park_in_queue);
  rule("whatever the timeout, and whoever waits, the holder's lock_for fails at once with EDEADLK");
  for (const Timeout timeout : {Timeout(milliseconds(50)), forever}) {
    const int code = lock_for(mutex, timeout).error().code;
    expect(code == EDEADLK, "with a thread waiting, the holder's lock_for gives %s",
           error_name(code));
  }
}

CHECK("an interrupt counts once with a timeout of `forever` too") {
  rule("the timeout was `forever`. That takes away ETIME, and changes nothing about interrupts");
  enum When : std::uint8_t { before, during, after };
  for (static When when; const When each : {before, during, after}) {
    when = each;
    const char* words[] = {"before the call", "during the wait", "after the hand-over"};
    take();
    timed.returned = false;
    Thread& thread = start("T", [](void*) -> void* {
      if (when == before) interrupt(this_thread());
      if (lock_and_look(forever)) let_go();
      return nullptr;
    });
    if (when == after) let_go();
    if (when != before) interrupt(thread);
    yield();
    expect(timed.returned, "lock_for goes on waiting, although an interrupt came %s", words[when]);
    expect((timed.error == EINTR) != timed.pending, "an interrupt that came %s is %s", words[when],
           timed.pending ? "both reported and left pending" : "neither reported nor left pending");
    if (when != after) let_go();
  }
}

CHECK("an interrupt counts once with a timeout of zero too") {
  take();
  start("T", [](void*) -> void* { return interrupt(this_thread()), lock_and_look(0), nullptr; });
  sleep_for(milliseconds(1));
  expect((timed.error == EINTR) != timed.pending,
         "with a timeout of zero and another thread's mutex, a pending interrupt is %s: lock_for "
         "must either fail with EINTR or leave it pending, whatever the timeout",
         timed.pending ? "counted twice" : "lost");
}

CHECK("a timeout need not be whole milliseconds") {
  take();
  start("T",
        [](void*) -> void* { return lock_and_look(std::chrono::microseconds(1500)), nullptr; });
  sleep_for(milliseconds(200));
  expect(timed.took >= 1'500'000,
         "a lock_for of 1,500 microseconds gave up after %ld: it must wait for the whole `timeout`",
         timed.took / 1000);
}

CHECK("the timeout ends with the call") {
  for (const bool handed_over : {true, false}) {
    take();
    Thread& thread = start("T", [](void* letter) -> void* {
      lock_for_50(letter);
      park({Reason::suspended, false});
      fail(
          "lock_for has returned, and its timeout then wakes the thread from a later wait: the "
          "timer must be cancelled however the wait ends, as `wait` does");
    });
    handed_over ? let_go() : interrupt(thread);
    sleep_for(milliseconds(200));
  }
}
