#include <weft/timer/idle.hpp>

#include <poll.h>

#include <algorithm>

#include <weft/base/shutdown.hpp>
#include <weft/sched/lifecycle.hpp>
#include <weft/timer/sleep_queue.hpp>

namespace weft {

constinit thread_local Idle idle;

namespace {

// Virtual time stands still while threads are busy, so there the idle thread's turns are counted.
constexpr int virtual_streak = 64;     // switches from one turn to the next
constexpr int free_turns = 100;        // that take no time, so that a schedule comes out exact
constexpr Nanos virtual_turn = 1'000;  // what each further one takes
constinit thread_local int streak = 0, busy_turns = 0;

bool awaits_events() { return idle.events && idle.events->has_waiters(); }

bool is_needed() {
  return sleep_queue->next_deadline() != never || awaits_events() || !idle.nappers.empty();
}

void pass_time(Nanos length, bool virtually) {
  if (length <= 0) return;
  timespec storage{};
  trace::poll_begin(false, length);
  virtually ? virtual_time += length : ppoll(nullptr, 0, as_timespec(length, storage), nullptr);
  trace::poll_end(false, 0);
}

void wait_in_os(Nanos timeout) {
  timeout = std::min(timeout, trim_pool());  // an idle program gives its spare stacks back
  awaits_events() ? idle.events->wait(timeout) : pass_time(timeout, false);
}

bool has_work() { return !scheduler.run_queue.empty() || !idle.nappers.empty(); }

// Returns at `deadline`, or sooner if an event or a signal comes. A deadline of 0 only looks.
void wait_until(Nanos deadline) {
  if (deadline == never) return wait_in_os(never);
  if (!clock_is_virtual()) return wait_in_os(deadline ? std::max<Nanos>(deadline - now(), 0) : 0);
  // Virtual time jumps to the deadline. It creeps while threads are busy, or none would ever come.
  busy_turns = has_work() ? std::min(busy_turns, free_turns) + 1 : 0;
  wait_in_os(0);
  if (busy_turns > free_turns) virtual_time += virtual_turn;
  if (!has_work()) pass_time(deadline - virtual_time, true);
}

void wake_sleepers() {
  idle.last_turn = now();
  idle.next_turn = idle.last_turn + max_neglect;
  streak = 0;
  wake_all(idle.nappers, Cause::timer);
  sleep_queue->wake_due(idle.last_turn);
}

// One turn: wait for as long as nobody needs the processor, then wake whoever is due.
void take_idle_turn() {
  const Nanos deadline = has_work() ? 0 : sleep_queue->next_deadline();
  if (deadline == never && !awaits_events()) return idle.standstill();
  wait_until(deadline);
  wake_sleepers();
}

void* idle_main(void* /*unused*/) {
  for (;;) {
    sleep_queue->fix_deadlines();
    take_idle_turn();
    scheduler.watchful = is_needed() || idle.always_watchful;
    idle.thread->state = State::parked;
    schedule();
  }
}

bool is_overdue() { return coarse_now() >= idle.next_turn; }
bool is_virtually_overdue() { return ++streak > virtual_streak && is_needed(); }

// The scheduler's find_work. The idle thread runs if nobody else can, if the only one that can has
// just yielded, or if busy threads have kept it from the timers and descriptors for too long.
template <bool (*overdue)()>
void find_idle_work() {
  const Thread* next = scheduler.run_queue.first;
  if (!next || next == scheduler.current || overdue()) run_next(*idle.thread);
}

}  // namespace

[[gnu::noinline]] Status start_idle_thread() {
  this_thread();  // starts the scheduler, whose plug-ins may call this
  if (idle.thread) return {};
  if (!sleep_queue && !(sleep_queue = new (std::nothrow) SleepQueue)) return Error{ENOMEM};
  at_shutdown(Part::timers, [] {
    delete std::exchange(sleep_queue, nullptr);
    new (&idle) Idle;
  });
  const Result<Thread*> thread = make_thread(idle_main, nullptr, default_stack_size);
  if (!thread) return thread.error();
  idle.thread = *thread;
  idle.last_turn = now();
  idle.standstill = scheduler.find_work;
  scheduler.find_work =
      clock_is_virtual() ? find_idle_work<is_virtually_overdue> : find_idle_work<is_overdue>;
  scheduler.watchful |= idle.always_watchful |= clock_is_virtual();
  scheduler.all.push_front(*idle.thread);  // not by admit: it keeps idle_id, and is in no trace
  return {};
}

void wake_whoever_is_due() {
  if (now() != idle.last_turn) busy_turns = 0;
  sleep_queue->fix_deadlines();
  wait_in_os(0);
  wake_sleepers();
}

}  // namespace weft
