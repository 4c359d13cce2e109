/// @file
/// Waiting for something that its last user hands straight to the next, as a mutex is.
#pragma once

#include <weft/sync/wait_queue.hpp>

namespace weft {

/// Puts things right for a thread that has left `waiters` and will not use what it waited for.
/// `granted` says that it had been handed over already.
using GiveUp = void (*)(WaitQueue& waiters, const Thread& thread, bool granted);

/// Parks until woken, which means that the thing is the caller's. ETIME after `timeout`; EINTR if
/// `why` allows it. The caller has looked for a pending interrupt. One that comes after the
/// hand-over is too late, and stays pending.
Status wait_for_hand_over(Why why, WaitQueue& waiters, Timeout timeout, GiveUp give_up, Site site);

}  // namespace weft
