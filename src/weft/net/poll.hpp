/// @file
/// poll(2) for threads.
#pragma once

#include <weft/poll/poller.hpp>

namespace weft {

/// Waits until one of the descriptors is ready, fills in `revents` as poll(2) does, and returns
/// how many are; 0 after `timeout`. Level-triggered. Other threads get a turn even if one is ready
/// already, so that a loop round this call cannot starve them. EINTR, or as poll(2).
Result<int> poll(std::span<pollfd> fds, Timeout timeout = forever, Site site = here());

}  // namespace weft
