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

/// "mutex", "condition" and so on if a wait with this reason is in a WaitQueue; otherwise null.
inline const char* noun_for(Reason reason) {
  switch (reason) {
    case Reason::mutex: return "mutex";
    case Reason::condition: return "condition";
    case Reason::semaphore: return "semaphore";
    case Reason::read_lock:
    case Reason::write_lock: return "rwlock";
    case Reason::barrier: return "barrier";
    default: return nullptr;
  }
}

/// The mutex, condition or the like that a parked thread waits for, if it is one.
inline const WaitQueue* awaited_object(const Thread& thread) {
  return noun_for(thread.why.reason) ? static_cast<WaitQueue*>(thread.waiting_in) : nullptr;
}

/// Whether that is something which other threads hold.
inline bool awaits_lock(const Thread& thread) {
  const Reason reason = thread.why.reason;
  return reason == Reason::mutex || reason == Reason::read_lock || reason == Reason::write_lock;
}

/// The one thread that holds it, or 0.
inline ThreadId awaited_holder(const Thread& thread) {
  return awaits_lock(thread) ? awaited_object(thread)->owner : 0;
}

/// What a thread has whose `entry` only calls something else, such as a lambda.
struct Start : Attachment {
  static constexpr auto tag = tag_of("body");
  const void* code =
      nullptr;  ///< The function that it calls, or else the site that made the thread.
};

/// The code that a thread is named after. Null for the primordial thread.
inline const void* start_of(const Thread& thread) {
  const Start* start = thread.attachments.find<Start>();
  return start ? start->code : reinterpret_cast<const void*>(thread.entry);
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
