#include <weft/timer/idle.hpp>

#include <poll.h>

#include <algorithm>

#include <weft/base/shutdown.hpp>
#include <weft/sched/lifecycle.hpp>
#include <weft/timer/sleep_queue.hpp>

namespace weft {

constinit thread_local Idle idle;

namespace {

constexpr Nanos max_neglect = 1'000'000;  // how long busy threads may keep the idle thread out
constexpr Nanos virtual_turn = 1'000;     // what a turn among busy threads takes in virtual time

bool awaits_events() { return idle.events && idle.events->has_waiters(); }

void wait_in_os(Nanos timeout) {
  if (awaits_events()) return idle.events->wait(timeout);
  if (timeout == 0) return;
  timespec storage{};
  trace_poll_begin(false, timeout);
  ppoll(nullptr, 0, as_timespec(timeout, storage), nullptr);
  trace_poll_end(false, 0);
}

bool has_work() { return !scheduler.run_queue.empty() || !idle.nappers.empty(); }

// Returns at `deadline`, or sooner if an event or a signal comes. A deadline of 0 only looks.
void wait_until(Nanos deadline) {
  if (deadline == never) return wait_in_os(never);
  if (!clock_is_virtual()) {
    return wait_in_os(deadline == 0 ? 0 : std::max<Nanos>(deadline - now(), 0));
  }
  // Virtual time jumps to the deadline. It creeps while threads are busy, or none would ever come.
  const bool was_busy = has_work();
  wait_in_os(0);
  if (was_busy) {
    virtual_time += virtual_turn;
  } else if (!has_work()) {
    virtual_time = std::max(virtual_time, deadline);
  }
}

void wake_all(WaitQueue& queue) {
  while (!queue.empty()) wake(*queue.first, Cause::timer);
}

// One turn: wait for as long as nobody needs the processor, then wake whoever is due.
void take_idle_turn() {
  const Nanos deadline = has_work() ? 0 : sleep_queue->next_deadline();
  if (deadline == never && !awaits_events()) return handle_standstill();
  wait_until(deadline);
  idle.last_turn = now();
  wake_all(idle.nappers);
  sleep_queue->wake_due(idle.last_turn);
  wake_all(idle.observers);
}

void* idle_main(void* /*unused*/) {
  for (;;) {
    take_idle_turn();
    if (scheduler.run_queue.empty()) continue;
    scheduler.streak_left = busy_streak;
    switch_to(*scheduler.idle, scheduler.run_queue.pop_front());
  }
}

bool idle_is_due() {
  if (sleep_queue->next_deadline() == never && !awaits_events() && idle.nappers.empty()) {
    return false;  // it would have nothing to do
  }
  return clock_is_virtual() || now() - idle.last_turn >= max_neglect;
}

}  // namespace

[[gnu::noinline]] Status start_idle_thread() {
  if (scheduler.idle) return {};
  if (!sleep_queue) sleep_queue = new (std::nothrow) SleepQueue;
  if (!sleep_queue) return Error{ENOMEM};
  at_shutdown(Part::timers, [] {
    delete std::exchange(sleep_queue, nullptr);
    idle = {};
  });
  const Result<Thread*> thread = create_thread(idle_main, nullptr, Role::idle);
  if (!thread) return thread.error();
  scheduler.idle = *thread;
  scheduler.idle_is_due = idle_is_due;
  idle.last_turn = now();
  return {};
}

void trace_poll_begin(bool by_epoll, Nanos timeout) {
  const std::uint64_t limit = timeout == never ? trace::no_timeout : timeout;
  trace::record(trace::Kind::poll_begin, idle_id, limit, 0, by_epoll);
}

void trace_poll_end(bool by_epoll, int ready) {
  trace::record(trace::Kind::poll_end, idle_id, ready, 0, by_epoll);
}

}  // namespace weft
