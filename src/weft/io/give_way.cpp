#include <weft/io/give_way.hpp>

#include <sys/stat.h>

namespace weft {
namespace {

// What the last call found.
struct LastCall {
  Moment moment = no_moment;
  std::pair<const Thread*, Nanos> others;  // the last in the run queue, and the last idle turn
  int ticks = 0;                           // that have begun since the others had a turn
  std::pair<std::uint64_t, int> gave_way = {0, -1};  // until which switch, and at which descriptor
};
constinit thread_local LastCall last_call;

// Giving way stands in for a wait, so it lets an interrupt in. A regular file ends by itself.
[[gnu::cold]] Status notice_interrupt(int fd) {
  struct stat file = {};
  const bool just_gave_way = last_call.gave_way == std::pair(scheduler.switches, fd);
  if (!just_gave_way || fstat(fd, &file) != 0 || S_ISREG(file.st_mode)) return {};
  return take_interrupt(this_thread());
}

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
  const bool is_long = last_call.ticks >= (clock_is_virtual() ? 256 : 2);
  return is_long && (others_wait || this_thread().interrupted);
}

Status give_way(Readiness readiness, Site site) {
  const Status open = readiness.events == POLLOUT ? Status{} : give_way_now(readiness, site);
  return open && this_thread().interrupted ? notice_interrupt(readiness.fd) : open;
}

Status give_way_now(Readiness readiness, Site site) {
  if (!has_run_long()) return {};
  last_call.ticks = 0;
  readiness.manner = Manner::giving_way;
  const Status woken = wait_for_descriptor(readiness, 0, site);  // so that it counts as in use
  last_call.gave_way = {scheduler.switches, readiness.fd};
  return woken.error().code == EBADF ? woken : Status{};
}

}  // namespace weft
