/// @file
/// What a mutex, a condition and their kin are made of.
#pragma once

#include <weft/timer/wait.hpp>

namespace weft {

/// The threads that wait for one such thing, and the one that holds it, if it can be held.
struct WaitQueue : ThreadQueue {
  ThreadId owner = 0;
  Site first_use = nullptr;  ///< Tools call it after this line, if it has no better name.

  void note_use(Reason reason, Site site) {
    if (!first_use) trace::object(this_thread().id, reason, this, first_use = site);
  }
};

}  // namespace weft
