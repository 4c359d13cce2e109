/// @file
/// Hooks: code that was written to block, such as a database client, parks only its own thread.
///
/// The weft-hooks library defines `read`, `connect`, `sleep` and their kin. The dynamic linker
/// finds those before libc's, for the program and for every library that it uses.
#pragma once

#include <weft/sched/scheduler.hpp>

namespace weft {

/// Turns hooks on or off for the running thread, and returns how they were. Every thread starts
/// with them off, and then its calls go straight to libc.
bool enable_hooks(bool on = true);

/// True if they are on for the running thread.
bool hooks_enabled();

}  // namespace weft
