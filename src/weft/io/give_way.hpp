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

/// If the caller has been making such calls for a whole tick, lets the other threads, the timers
/// and the descriptors have a turn. It fails only if the descriptor is closed meanwhile.
Status give_way(Readiness readiness, Site site);

}  // namespace weft
