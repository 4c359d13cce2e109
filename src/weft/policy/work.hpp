/// @file
/// A stand-in for computing, and the only place where a policy can take the processor away.
#pragma once

#include <weft/context/machine.hpp>
#include <weft/timer/timeout.hpp>

namespace weft {

/// Uses this much processor time, real or virtual. Meanwhile sleepers and readers are woken on
/// time, and if there is a policy, others may run. An interrupt stays pending.
void work(Timeout length, Site site = here());

/// Called before each piece of work while there is no policy, so that a schedule may preempt there.
extern void (*offer_to_schedule)(Site site);

}  // namespace weft
