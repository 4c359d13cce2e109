/// @file
/// What the kernel knows about a thread.
#pragma once

#include <cstdint>
#include <string_view>

#include <weft/base/list.hpp>
#include <weft/context/context.hpp>
#include <weft/stack/stack.hpp>
#include <weft/trace/format.hpp>

namespace weft {

using ThreadId = std::uint64_t;
inline constexpr ThreadId idle_id = trace::idle_id;
inline constexpr ThreadId primordial_id = trace::primordial_id;

// Stored traces hold the numbers of this enum, so new values go at the end.

enum class State : std::uint8_t {
  running,
  runnable,  ///< In the run queue.
  parked,    ///< Waiting until someone wakes it.
  zombie,    ///< Ended, and keeping its result for a joiner.
};

using trace::Cause;
using trace::Reason;

/// Something that a layer keeps for one thread, made on first use and deleted with the thread.
/// This keeps Thread small, and the scheduler ignorant of timers and descriptors.
struct Attachment {
  enum class Type : std::uint8_t { name, body, timer, watches, keys, specifics, sanitizer };

  explicit Attachment(Type type) : type(type) {}
  Attachment(const Attachment&) = delete;
  Attachment& operator=(const Attachment&) = delete;
  virtual ~Attachment() = default;

  /// Called by the thread itself as it ends, while it can still block.
  virtual void on_exit() {}
  /// Repeats in the trace what a census should know.
  virtual void describe() const {}

  const Type type;
  Attachment* next = nullptr;
};

struct SavedBytes;

/// A thread with a private stack has this record at the top of that stack.
struct Thread {
  // The first 64 bytes hold all that a switch touches.
  Context context;
  Link<Thread> in_queue;      ///< In the run queue or in one WaitQueue, never both.
  std::uintptr_t object = 0;  ///< What it waits for; `reason` says what kind of thing that is.
  State state = State::running;
  Reason reason = Reason::other;
  Cause cause = Cause::thread;
  bool interrupted = false;  ///< An interrupt has come and has not yet been noticed.
  bool deaf = false;         ///< In a lock or a join that an interrupt does not end.
  bool evicted = false;      ///< Its frames are not on its shared stack, but in `saved`.
  bool joinable : 1 = false;
  bool coroutine : 1 = false;
  bool cancelled : 1 = false;   ///< Its Coroutine handle is being destroyed.
  bool hooked : 1 = false;      ///< Its calls to libc park it; see weft-hooks.
  bool observes_return = true;  ///< False if it stopped while nobody was watching switches.
  Thread* resumer = nullptr;    ///< Runs next when this coroutine stops, ahead of the run queue.
  Attachment* attachments = nullptr;

  ThreadId id = 0;
  Link<Thread> in_all;
  Stack* stack = nullptr;
  void* (*entry)(void*) = nullptr;
  void* value = nullptr;  ///< The argument of `entry`, and in a zombie thread its result.
  Thread* joiner = nullptr;
  union {  // only on a shared stack
    SavedBytes* saved = nullptr;
    FloatMode first_float_mode;  ///< Until it first runs; it has no frames to keep this in.
  };

  /// This thread's attachment of class T, or null.
  template <class T>
  [[nodiscard]] T* find() const {
    Attachment* found = attachments;
    while (found && found->type != T::tag) found = found->next;
    return static_cast<T*>(found);
  }

  void attach(Attachment& attachment) {
    attachment.next = attachments;
    attachments = &attachment;
  }

  /// As find, but makes one if there is none. Null if memory has run out.
  template <class T>
  T* get() {
    if (T* found = find<T>()) [[likely]] {
      return found;
    }
    T* made = new (std::nothrow) T(*this);
    if (made) attach(*made);
    return made;
  }
};

using ThreadQueue = List<Thread, &Thread::in_queue>;

/// Threads that wait for one thing, longest waiter first.
struct WaitQueue : ThreadQueue {
  ThreadId owner = 0;  ///< For a mutex, the thread that holds it.
};

/// Nothing may copy a WaitQueue that is part of a Condition or a Mutex: its waiters point at it.
struct PinnedQueue : WaitQueue {
  constexpr PinnedQueue() = default;
  PinnedQueue(const PinnedQueue&) = delete;
  PinnedQueue& operator=(const PinnedQueue&) = delete;
};

/// The WaitQueue that a parked thread is in, or null.
inline WaitQueue* wait_queue_of(const Thread& thread) {
  const bool queued = thread.reason == Reason::condition || thread.reason == Reason::mutex ||
                      thread.reason == Reason::nap || thread.reason == Reason::event_loop;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): `object` is an address for these reasons
  return queued ? reinterpret_cast<WaitQueue*>(thread.object) : nullptr;
}

/// How threads take turns on a stack. The coro layer implements this; the scheduler only asks.
struct StackSharing {
  /// A new, evicted Thread on one of the stacks, or null if memory has run out.
  virtual Thread* add_thread() = 0;
  virtual void remove_thread(Thread& thread) = 0;
  /// Where the frames of an evicted thread that has started are kept.
  virtual std::span<std::byte> saved_frames(const Thread& thread) = 0;
  /// Brings the frames of `next` back, and switches to it.
  virtual void switch_to_evicted(Thread& self, Thread& next) = 0;

 protected:
  ~StackSharing() = default;
};

/// Names a thread for traces, gdb and error messages.
Status set_name(Thread& thread, std::string_view name);
/// Empty if it has none.
const char* name_of(const Thread& thread);

/// `thread 2 "worker"`, for messages.
struct Label {
  explicit Label(const Thread& thread);
  char text[160];
};

}  // namespace weft
