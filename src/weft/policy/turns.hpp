/// @file
/// Puts a policy to work: asks it for ranks and slices, and tells it who has used the processor.
#pragma once

#include <weft/policy/places.hpp>
#include <weft/policy/policy.hpp>

#pragma GCC visibility push(hidden)  // not part of the API
namespace weft::policies {

/// It is attached to the idle thread, and so lasts as long as the scheduler.
struct Turns final : Attachment {
  static constexpr auto tag = tag_of("turns");
  ~Turns() override;

  std::unique_ptr<Policy> policy;
  const char* name = "";  ///< The policy's, for gdb, which cannot call it in a core file.
  Index index;
  Place* running = nullptr;  ///< Whose turn it is. A coroutine runs in its resumer's turn.
  Nanos began = 0, charged_until = 0;  ///< Of that turn.
  std::uint64_t arrivals = 0;
  void (*find_work)() = nullptr;  ///< The one from before there was a policy.
};

/// Null unless there is a policy.
extern constinit thread_local Turns* turns;

/// Gives up the processor if the policy says so, and returns how long the caller may then go on.
Nanos offer_processor(Site site);

}  // namespace weft::policies
#pragma GCC visibility pop
