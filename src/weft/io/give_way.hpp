/// @file
/// A thread whose reads and writes keep succeeding never has to wait, and would keep the processor.
#pragma once

#include <weft/poll/poller.hpp>

namespace weft {

/// It is another moment once the running thread has stopped, and at each tick of coarse_now.
struct Moment {
  std::uint64_t switches = scheduler.switches;
  Nanos tick = clock_is_virtual() ? 0 : coarse_now();
  bool operator==(const Moment&) const = default;
};
inline constexpr Moment no_moment = {0, -1};

/// Notes one such call. True if the running thread has been making them for a whole tick, and
/// some other thread may want a turn.
bool has_run_long();

/// If it has, lets the others have a turn. EBADF if the descriptor is closed meanwhile.
Status give_way_now(Readiness readiness, Site site);

/// What each call begins with. Threads may share a buffer, so a read gives way here, and a write
/// only afterwards. EINTR if an interrupt is pending, and it has just given way there.
Status give_way(Readiness readiness, Site site);

}  // namespace weft
