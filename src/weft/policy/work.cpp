#include <weft/policy/work.hpp>

#include <weft/policy/turns.hpp>
#include <weft/timer/wait.hpp>

namespace weft {
namespace {

// When a real kernel would next get an interrupt: for a timer, or to hear of its devices.
Nanos next_alarm() {
  if (!idle.thread) return never;
  const Nanos deadline = idle.nappers.empty() ? sleep_queue->next_deadline() : 0;
  return clock_is_virtual() ? deadline : std::min(deadline, idle.next_turn);
}

void take_alarms() {
  if (idle.thread && (clock_is_virtual() || now() >= next_alarm())) wake_whoever_is_due();
}

// Whoever ran meanwhile may have made some descriptor ready, and its reader may be more urgent.
Nanos take_turn(Site site) {
  for (;;) {
    const std::uint64_t switches = scheduler.switches;
    const Nanos slice = policies::offer_processor(site);
    const Thread* last = scheduler.run_queue.last;
    if (scheduler.switches != switches) take_alarms();
    if (scheduler.run_queue.last == last) return slice;
  }
}

// Computes for `length`, but not past the time `limit`. Returns how much it did.
Nanos compute(Nanos length, Nanos limit) {
  if (clock_is_virtual()) {
    const Nanos done = std::min(length, limit - virtual_time);
    virtual_time += done;
    return done;
  }
  // The OS may run other programs meanwhile, so only its own count of our time will do.
  const Nanos start = read_clock(CLOCK_THREAD_CPUTIME_ID);
  const Nanos end = std::min(limit, Timeout(std::chrono::nanoseconds(length)).deadline());
  while (now() < end) continue;
  return std::max<Nanos>(read_clock(CLOCK_THREAD_CPUTIME_ID) - start, 1);
}

}  // namespace

void (*offer_to_schedule)(Site site) = nullptr;

void work(Timeout length, Site site) {
  const KeepErrno keep;
  trace::record(trace::Kind::work, this_thread().id, length.length(), trace::address(site));
  if (!length.is_zero()) take_alarms();
  // The policy is asked before each piece, never after the last: work that is done is not
  // preempted.
  for (Nanos left = length.length(); left > 0;) {
    if (offer_to_schedule && !policies::turns) offer_to_schedule(site);
    const Nanos slice = policies::turns ? take_turn(site) : never;
    const Nanos slice_end = Timeout(std::chrono::nanoseconds(slice)).deadline();
    left -= compute(left, std::max(now(), std::min(slice_end, next_alarm())));
    take_alarms();
  }
}

}  // namespace weft
