/// @file
/// What the inspectors must know of the threads that later layers make: coroutines, and threads
/// that take turns on a stack.
#pragma once

#include <span>

#include <weft/sync/wait_queue.hpp>

namespace weft {

/// What makes a thread a coroutine.
struct CoroutineMark final : Attachment {
  static constexpr auto tag = tag_of("coro");
};

inline bool is_coroutine(const Thread& thread) {
  return thread.attachments.find<CoroutineMark>() != nullptr;
}

/// True if it waits for a coroutine that it resumed. It does so at the front of the run queue, but
/// traces and gdb show it as parked.
inline bool is_resuming(const Thread& thread) {
  return thread.state == State::runnable && thread.why.reason == Reason::resume;
}

/// The queue of the mutex that a thread last parked for, or null if it parked for something else.
inline WaitQueue* awaited_mutex(const Thread& thread) {
  return thread.why.reason == Reason::mutex ? static_cast<WaitQueue*>(thread.waiting_in) : nullptr;
}

/// Where a stopped thread's frames are.
struct Frames {
  std::span<std::byte> bytes;  ///< Empty if it has none, or is on the OS thread's own stack.
  bool on_shared_stack = false;
  bool evicted = false;  ///< They are not on that stack now.
};

/// The coro layer sets these, once there is a shared stack.
struct Sharing {
  /// `on_shared_stack` is false for a thread with a stack of its own, and nothing else is filled
  /// in.
  Frames (*find_frames)(const Thread& thread) = nullptr;
  /// The detour of the threads that share a stack.
  Detour switch_to = nullptr;
};
extern constinit thread_local Sharing sharing;

Frames frames_of(const Thread& thread);

/// False until a thread has first run.
bool has_started(const Thread& thread);

}  // namespace weft
