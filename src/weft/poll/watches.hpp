/// @file
/// What the poll layer keeps for a thread that waits for descriptors.
#pragma once

#include <vector>

#include <weft/sched/thread.hpp>

namespace weft {

/// One thread's interest in one descriptor.
struct Watch {
  Link<Watch> link;  ///< Its place among that descriptor's waiters.
  Thread* thread;
  int fd;  ///< -1 once the descriptor is closed.
  std::uint16_t events;
  bool in_line;  ///< It has yet to get its turn.
};

/// Kept off the thread's stack, which may be shared, and reused from wait to wait.
struct Watches final : Attachment {
  static constexpr auto tag = tag_of("watches");
  ~Watches() override;

  std::vector<Watch> list;
};

}  // namespace weft
