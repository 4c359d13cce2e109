#include <weft/inspect/kinds.hpp>

namespace weft {

constinit thread_local Sharing sharing;

Frames frames_of(const Thread& thread) {
  const Frames shared = sharing.find_frames ? sharing.find_frames(thread) : Frames{};
  auto* in_use = static_cast<std::byte*>(thread.context.stack_pointer);
  if (shared.on_shared_stack || !thread.stack->contains(in_use)) return shared;
  return {{in_use, thread.stack->high}};
}

bool has_started(const Thread& thread) {
  const Frames frames = frames_of(thread);
  if (frames.bytes.empty()) return !frames.on_shared_stack;
  return reinterpret_cast<SavedFrame*>(frames.bytes.data())->return_address != weft_thread_start;
}

}  // namespace weft
