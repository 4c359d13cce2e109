// The clock and the OS's sleep are replaced here, so these checks take no time and see every wait.
#include <poll.h>

#include <check_threads.hpp>
#include <weft/timer/wait.hpp>

using namespace check;
using namespace weft;
using namespace std::chrono_literals;

namespace {

constexpr Nanos ms = 1'000'000;
Nanos fake_time = 1000 * ms;
Nanos awaited = 0;  // the deadline of the primordial thread's sleep
int clock_reads = 0, os_waits = 0;
bool cut_next_wait_short = false;

// Sleeps, and returns for how long.
Nanos sleep_ms(int length) {
  const Nanos before = fake_time;
  awaited = before + length * ms;
  expecting("the sleeper is woken");
  sleep_for(std::chrono::milliseconds(length));
  return fake_time - before;
}

[[noreturn]] void refuse_sleep() {
  fail("the idle thread sleeps in libc, where no descriptor can wake it: use wait_until");
}

struct OneEvent final : EventSource {
  [[nodiscard]] bool has_waiters() const override { return waiter != nullptr; }
  void wait(Nanos timeout) override {
    expect(timeout != 0, "the idle thread spins: it only looks for events, and does not wait");
    wake(*std::exchange(waiter, nullptr), Cause::descriptor);
  }
  Thread* waiter = nullptr;
};

}  // namespace

extern "C" int clock_gettime(clockid_t /*clock*/, timespec* time) noexcept {
  if (++clock_reads > 1000) {
    expect(idle.nappers.empty(), "a thread that slept for no time is never woken");
    expect(fake_time < awaited, "the deadline has passed, but the sleeper is not woken");
    fail("the idle thread spins: it reads the clock over and over instead of waiting in the OS");
  }
  fake_time += 100;
  *time = {fake_time / one_second, fake_time % one_second};
  return 0;
}

extern "C" int ppoll(pollfd* /*fds*/, nfds_t /*count*/, const timespec* timeout,
                     const sigset_t* /*mask*/) {
  expect(scheduler.run_queue.empty(), "the idle thread blocks although a thread is runnable");
  expect(idle.nappers.empty(), "the idle thread blocks although a nap is over at its next turn");
  expect(timeout || sleep_queue->next_deadline() == never,
         "the idle thread waits for ever although a timer is set");
  if (!timeout) fail("nothing could end this wait, so the program hangs: call idle.standstill");
  const Nanos length = timeout->tv_sec * one_second + timeout->tv_nsec;
  fake_time += std::exchange(cut_next_wait_short, false) ? length / 2 : length;
  ++os_waits;
  clock_reads = 0;
  return 0;
}

extern "C" int nanosleep(const timespec* /*length*/, timespec* /*left*/) { refuse_sleep(); }
extern "C" int usleep(useconds_t /*length*/) { refuse_sleep(); }

[[gnu::constructor]] static void leave_the_virtual_clock() { unsetenv("WEFT_CLOCK"); }

CHECK("a sleeper wakes at its deadline") {
  const Nanos slept = sleep_ms(50);
  expect(slept >= 50 * ms, "the sleeper woke early: after %ld ms of 50", slept / ms);
  expect(slept < 51 * ms, "the sleeper woke late: after %ld ms instead of 50", slept / ms);
  expect(os_waits == 1, "the idle thread polls: it entered the OS %d times for one sleep",
         os_waits);
}

CHECK("a wait that a signal cuts short wakes nobody") {
  cut_next_wait_short = true;
  const Nanos slept = sleep_ms(50);
  expect(slept >= 50 * ms,
         "the sleeper woke early: the wait ended after %ld ms of 50, so ask the clock", slept / ms);
}

CHECK("sleepers wake in the order of their deadlines") {
  start("C", [] { sleep_for(30ms), note_self(); });
  start("A", [] { sleep_for(10ms), note_self(); });
  start("B", [] { sleep_for(20ms), note_self(); });
  sleep_ms(40);
  expect(noted("ABC"), "sleeps of 10, 20 and 30 ms ended as \"%s\" instead of \"ABC\"", notes());
}

CHECK("a runnable thread is not kept waiting") {
  start("A", [] { sleep_for(1s); });
  yield();
  yield();  // nobody else is runnable now, so the idle thread gets a look
}

CHECK("a sleep of zero ends at the next turn") {
  start("A", [] { sleep_for(1s); });
  expecting("a thread that slept for no time is woken");
  sleep_for(0ms);
}

CHECK("a thread that waits for a descriptor is no deadlock") {
  start_idle_thread();
  OneEvent event;
  event.waiter = &this_thread();
  idle.events = &event;
  expecting("the idle thread waits, since an event could still come");
  park();
}

CHECK("each turn is noted") {
  sleep_ms(10);
  expect(fake_time - idle.last_turn < ms, "idle.last_turn is not the time after the wait");
}

CHECK("the program ends after its last thread") {
  std::atexit(pass);
  sleep_ms(1);
  expecting("with no timer and no descriptor left, the turn is to call idle.standstill");
  exit_thread();
}
