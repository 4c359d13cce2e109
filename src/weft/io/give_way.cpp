#include <weft/io/give_way.hpp>

namespace weft {
namespace {

// What the last call found.
struct LastCall {
  Moment moment = no_moment;
  std::pair<const Thread*, Nanos> others;  // the last in the run queue, and the last idle turn
  int ticks = 0;                           // that have begun since the others had a turn
};
constinit thread_local LastCall last_call;

}  // namespace

bool has_run_long() {
  const Moment earlier = std::exchange(last_call.moment, {});
  const auto others = std::exchange(last_call.others, {scheduler.run_queue.last, idle.last_turn});
  // A switch to a coroutine and back gives nobody else a turn.
  if (earlier.switches != last_call.moment.switches && others != last_call.others) {
    last_call.ticks = 0;
  } else if (clock_is_virtual() || earlier.tick != last_call.moment.tick) {
    ++last_call.ticks;  // the virtual clock has none, so there the calls are counted
  }
  const bool others_wait = !scheduler.run_queue.empty() || scheduler.watchful;
  return last_call.ticks >= (clock_is_virtual() ? 256 : 2) && others_wait;
}

Status give_way(Readiness readiness, Site site) {
  return readiness.events == POLLOUT ? Status{} : give_way_afterwards(readiness, site);
}

Status give_way_afterwards(Readiness readiness, Site site) {
  if (!has_run_long()) return {};
  last_call.ticks = 0;
  readiness.manner = Manner::giving_way;
  const Status woken = wait_for_descriptor(readiness, 0, site);  // so that it counts as in use
  return woken.error().code == EBADF ? woken : Status{};
}

}  // namespace weft
