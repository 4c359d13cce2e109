/// @file
/// Telling the trace which threads exist, so that one whose start is gone still knows them.
#pragma once

#include <weft/sched/thread.hpp>

namespace weft {

/// Records which shared stack a thread lives on, if any.
void trace_shared_stack(const Thread& thread);

}  // namespace weft
