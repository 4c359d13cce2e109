/// @file
/// Which threads have turned the hooks on. weft-hooks acts on it, and co_routine.h can ask.
#pragma once

#include <weft/sched/scheduler.hpp>

namespace weft::compat {

struct Hooked final : Attachment {
  static constexpr auto tag = tag_of("hooked");
  bool on = false;
};

inline bool is_hooked(const Thread& thread) {
  const auto* hooked = thread.attachments.find<Hooked>();
  return hooked && hooked->on;
}

/// Returns how they were.
inline bool set_hooked(Thread& thread, bool on) {
  if (on == is_hooked(thread)) return on;
  auto* hooked = thread.attachments.get<Hooked>();
  if (!hooked) blame("has no memory to turn the hooks on");
  return std::exchange(hooked->on, on);
}

}  // namespace weft::compat
