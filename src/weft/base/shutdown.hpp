/// @file
/// Each OS thread has its own kernel, whose parts start when first needed. This stops them.
#pragma once

#pragma GCC visibility push(hidden)  // not part of the API
namespace weft {

/// In the order in which they stop: threads use all the other parts, so they go first.
enum class Part { threads, poller, timers, signal_stack, stacks, trace, count };

/// Has `stop` run when this OS thread ends. It does not run at exit(), which a thread may call
/// while it stands on one of the stacks.
void at_shutdown(Part part, void (*stop)());

/// Stops every part of this OS thread's kernel now.
void shut_down_parts();

}  // namespace weft
#pragma GCC visibility pop
