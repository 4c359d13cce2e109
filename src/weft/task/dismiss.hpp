/// @file
/// Getting a thread to end, for an owner that is being unwound. An interrupt alone would not do:
/// the thread may be joining others, and that wait goes on through an interrupt.
#pragma once

#include <weft/sync/join.hpp>

namespace weft {

/// Interrupts the thread, and in turn every thread that it joins, but for those which it starts
/// after it has noticed.
void dismiss(Thread& thread);

/// Dismisses `owned`, if the running thread has to pass its own dismissal on to it.
void pass_dismissal(Thread& owned);

/// wait_for_end, through any interrupt.
[[gnu::always_inline]] inline Status wait_for_owned(Thread& owned, Site site) {
  for (;;) {
    pass_dismissal(owned);
    const Status woken = wait_for_end(owned, false, site);
    if (!woken || owned.state == State::zombie) return woken;
  }
}

}  // namespace weft
