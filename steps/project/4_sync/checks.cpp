// Milestone 4.
#include <waiting.hpp>

using namespace check;

namespace {

Call& begin_wait(st_cond_t condition) {
  return begin([=] { return st_cond_wait(condition); });
}

Call& begin_wait(st_cond_t condition, Micros timeout) {
  return begin([=] { return st_cond_timedwait(condition, timeout); });
}

}  // namespace

KERNEL_CHECK("a signal wakes the longest waiter, and does not switch") {
  expecting("two threads to wait for a condition and be signalled");
  st_cond_t condition = st_cond_new();
  const Call &older = begin_wait(condition), &newer = begin_wait(condition);
  older.expect_waiting("st_cond_wait");
  st_cond_signal(condition);
  expect(!older.returned && !newer.returned, "st_cond_signal switched to the thread that it woke");
  let_others_run();
  expect(!(older.returned && newer.returned), "one signal woke both waiters");
  expect(!newer.returned, "the signal woke the newest waiter, not the longest");
  older.expect_result(0, "st_cond_wait, after a signal");
  st_cond_signal(condition);
  let_others_run();
  newer.expect_result(0, "the second st_cond_wait, after a second signal");
}

KERNEL_CHECK("a signal with no waiter is forgotten") {
  expecting("a signal and a broadcast with no waiter to do nothing");
  st_cond_t condition = st_cond_new();
  st_cond_signal(condition);
  st_cond_broadcast(condition);
  const Call& wait = begin_wait(condition);
  let_idle_run();
  wait.expect_waiting("st_cond_wait, called after the only signal");
}

KERNEL_CHECK("a broadcast wakes every waiter once, in order") {
  expecting("three waiters to be woken by a broadcast");
  st_cond_t condition = st_cond_new();
  for (const char letter : {'a', 'b', 'c'}) {
    spawn([=] {
      while (st_cond_wait(condition) == 0) note(letter);
    });
  }
  let_others_run();
  st_cond_broadcast(condition);
  note('M');
  let_others_run();
  expect_notes("Mabc", "a, b and c wait in a loop, and main broadcasts once and notes");
}

KERNEL_CHECK("a timed wait fails with ETIME, and leaves the condition's queue") {
  expecting("one wait to time out, and a signal then to wake the next");
  st_cond_t condition = st_cond_new();
  st_cond_t unsignalled = st_cond_new();
  Call timed;
  const Call& later = begin([&] {
    timed.start = simulation::now();
    timed.result = st_cond_timedwait(condition, 20 * millisecond);
    timed.error = errno;
    timed.end = simulation::now();
    timed.returned = true;
    return st_cond_wait(unsignalled);
  });
  const Call& patient = begin_wait(condition);
  st_usleep(40 * millisecond);
  timed.expect_timeout(20 * millisecond, "st_cond_timedwait with no signal");
  st_cond_signal(condition);
  let_others_run();
  expect(!later.returned, "the signal woke a thread whose wait for that condition had timed out");
  expect(patient.returned,
         "a wake-up is lost: after the first of two waiters had timed out, a "
         "signal did not wake the second");
}

KERNEL_CHECK("a signal cancels the waiter's timeout") {
  expecting("a timed wait to be signalled, and the thread then to wait again");
  st_cond_t condition = st_cond_new();
  int result = 1;
  const Call& second_wait = begin([&] {
    result = st_cond_timedwait(condition, 20 * millisecond);
    return st_cond_wait(condition);
  });
  st_cond_signal(condition);
  let_others_run();
  expect(result == 0, "a signalled st_cond_timedwait: expected 0, but %s",
         result == 1 ? "it is still waiting" : "it failed");
  st_usleep(40 * millisecond);
  expect(!second_wait.returned, "the timeout of a wait that was signalled ended the next wait");
}

KERNEL_CHECK("when a timeout and a signal both come, the first wins") {
  expecting("a waiter to be woken once, though its timeout and a signal both came before it ran");
  st_cond_t condition = st_cond_new();
  st_cond_t unsignalled = st_cond_new();
  int result = 1;
  begin([&] {
    st_usleep(20 * millisecond);
    return st_cond_signal(condition);
  });
  const Call& second_wait = begin([&] {
    result = st_cond_timedwait(condition, 30 * millisecond);
    return st_cond_wait(unsignalled);
  });
  const Call& patient = begin_wait(condition);
  simulation::compute(50 * millisecond);  // so the signaller is due just ahead of the waiter
  let_idle_run();
  expect(result != 1, "a waiter's timeout and a signal both came, and it is still waiting");
  expect(!second_wait.returned,
         "a waiter was queued twice, by its timeout and by a signal: its next wait ended unasked");
  // A kernel that wakes one sleeper at a time has the signal come first, which is right too.
  expect(result == 0 || patient.returned,
         "a wake-up is lost: the first waiter timed out, but the signal did not go to the second");
  expect(result != 0 || !patient.returned, "one signal ended two waits, and both returned 0");
}

KERNEL_CHECK("a mutex is held by one thread at a time") {
  expecting("a thread to wait for main's mutex, and then get it");
  st_mutex_t mutex = st_mutex_new();
  expect(st_mutex_lock(mutex) == 0, "st_mutex_lock of a free mutex did not return 0");
  const Call& lock = begin([=] { return st_mutex_lock(mutex); });
  let_idle_run();
  lock.expect_waiting("st_mutex_lock, while main holds the mutex");
  expect(st_mutex_unlock(mutex) == 0, "st_mutex_unlock by the owner did not return 0");
  expect(!lock.returned, "st_mutex_unlock switched to the thread that it woke");
  let_others_run();
  lock.expect_result(0, "st_mutex_lock, after main has unlocked");
}

KERNEL_CHECK("unlocking hands the mutex to the longest waiter") {
  expecting("two waiters, and then main, to get the mutex");
  st_mutex_t mutex = st_mutex_new();
  const auto take_turn = [=](char letter) {
    st_mutex_lock(mutex);
    note(letter);
    st_mutex_unlock(mutex);
  };
  st_mutex_lock(mutex);
  spawn([=] { take_turn('a'); });
  spawn([=] { take_turn('b'); });
  let_others_run();
  expect_notes("", "a and b ask for a mutex that main holds");
  st_mutex_unlock(mutex);
  take_turn('M');
  expect(notes()[0] != 'M',
         "there is no hand-over: main unlocked, and locked again ahead of two waiters");
  expect_notes("abM", "a, b and main ask for the mutex in that order");
}

KERNEL_CHECK("join waits for a thread's end, and gives its result") {
  expecting("st_thread_join to return when its thread ends");
  static int results[2];
  const auto slow = [](void* result) {
    st_usleep(10 * millisecond);
    if (result == &results[1]) st_thread_exit(result);
    return result;
  };
  for (int& wanted : results) {
    st_thread_t thread = create(slow, &wanted, true);
    void* result = nullptr;
    const Call& join = begin([&] { return st_thread_join(thread, &result); });
    join.expect_waiting("st_thread_join of a sleeping thread");
    st_usleep(20 * millisecond);
    join.expect_result(0, "st_thread_join, after its thread has ended");
    expect(result == &wanted, "the thread %s %p, but st_thread_join gave %p",
           &wanted == results ? "returned" : "called st_thread_exit with",
           static_cast<void*>(&wanted), result);
  }
}

KERNEL_CHECK("a zombie keeps its result until it is joined") {
  expecting("st_thread_join to return at once for a thread that ended long before");
  const auto give_back = [](void* result) { return result; };
  void* result = nullptr;
  st_thread_t zombie = create(give_back, &result, true);
  for (int i = 0; i < 10; ++i) {
    let_others_run();
    create(give_back, nullptr);
  }
  begin([&] {
    return st_thread_join(zombie, &result);
  }).expect_result(0, "st_thread_join of a thread that has ended");
  expect(result == &result, "the thread returned %p, but st_thread_join gave %p",
         static_cast<void*>(&result), result);
}

KERNEL_CHECK("a deadlock ends the program with a failure") { deadlock_and_expect_failure(); }

KERNEL_CHECK("seeded programs that lock, signal and join run in Weft's order") {
  run_random_programs(4, 15);
}
