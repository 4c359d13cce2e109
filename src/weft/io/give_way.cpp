#include <weft/io/give_way.hpp>

namespace weft {
namespace {

constinit thread_local Moment last_call = {0, 0};
constinit thread_local int moments = 0;  // that have begun since the running thread's first call

}  // namespace

// The virtual clock has no ticks, so there the calls are counted.
bool has_run_long() {
  const Moment earlier = std::exchange(last_call, {});
  if (earlier.switches != last_call.switches)
    moments = 0;
  else if (clock_is_virtual() || earlier.tick != last_call.tick)
    ++moments;
  return moments >= (clock_is_virtual() ? 256 : 2);
}

Status give_way(Readiness readiness, Site site) {
  if (!has_run_long() || (scheduler.run_queue.empty() && !scheduler.watchful)) return {};
  readiness.manner = Manner::through_interrupts;
  const Status woken = wait_for_descriptor(readiness, 0, site);  // so that it counts as in use
  return woken.error().code == EBADF ? woken : Status{};
}

}  // namespace weft
