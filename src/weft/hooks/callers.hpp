/// @file
/// Callers that a hook must not switch away from, although their thread has enabled hooks.
#pragma once

#include <weft/sched/scheduler.hpp>

namespace weft::hooks {

/// A child of vfork runs in its parent's memory, so the scheduler that it sees is the parent's.
bool in_vfork_child();

/// True if the call at `site` fills or flushes the buffer of std::cout, std::ifstream or their kin.
/// Another thread could use the stream meanwhile, and send or take the same bytes again.
bool is_stream_call(Site site);

/// A handler may have interrupted the scheduler itself. This walks the stack, so ask seldom.
bool in_signal_handler();

}  // namespace weft::hooks
