/// @file
/// libco's event loop, on the idle thread.
#pragma once

#include <weft/timer/wait.hpp>

namespace weft::compat {

/// Waits until the idle thread has had a turn, or for `timeout`: one round of an event loop.
Status wait_for_idle_turn(Timeout timeout, Site site = here());

}  // namespace weft::compat
