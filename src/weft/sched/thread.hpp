/// @file
/// What the scheduler knows about a thread.
#pragma once

#include <cstdint>

#include <weft/base/attachments.hpp>
#include <weft/base/list.hpp>
#include <weft/context/context.hpp>
#include <weft/stack/stack.hpp>
#include <weft/trace/format.hpp>

namespace weft {

using ThreadId = std::uint64_t;
using trace::primordial_id;

enum class State : std::uint8_t {
  running,   ///< It has the processor. Exactly one thread does.
  runnable,  ///< It is in the run queue.
  parked,    ///< It waits until someone wakes it.
  zombie,    ///< It has ended, but its record is not yet freed.
};

// The labels for why a thread parked, and for what woke it.
using trace::Cause;
using trace::Reason;

/// What a thread says as it parks. The scheduler acts on `interruptible`; the rest is for tools.
struct Why {
  Reason reason = Reason::other;
  bool interruptible = true;  ///< An interrupt ends this wait.
  std::uint32_t object = 0;   ///< The number of what it waits for, if that has one.
};

struct Thread;
struct ThreadQueue;

/// Does the switch from `self` to `next`, and something else besides.
using Detour = void (*)(Thread& self, Thread& next);

struct Thread {
  // A switch touches only these, so they are kept together.
  Context context;                    ///< Its stack pointer, while it is not running.
  Link<Thread> in_queue;              ///< Its place in the run queue, or in `waiting_in`.
  ThreadQueue* waiting_in = nullptr;  ///< The queue that it last parked in, if any.
  Detour detour = nullptr;            ///< If set, every switch to this thread goes through it.
  Why why;
  State state = State::parked;
  Cause cause = Cause::thread;     ///< What last woke it.
  bool interrupted = false;        ///< An interrupt has come, and has not yet been noticed.
  bool kept = false;               ///< Its record outlasts it, until someone calls reap.
  std::uint32_t scheduler_id = 0;  ///< The scheduler that it belongs to.

  Attachments attachments;  ///< What other layers keep for it.
  ThreadId id = 0;
  Link<Thread> in_all;  ///< Its place in the list of all threads.
  Stack* stack = nullptr;
  void* (*entry)(void*) = nullptr;  ///< It runs `entry(argument)`.
  void* argument = nullptr;
  void (*dispose)(Thread&) = nullptr;  ///< Gives back the memory of this record and its stack.
};

/// Threads in order of arrival. It cannot be copied, since its threads point back at it.
struct ThreadQueue : List<Thread, &Thread::in_queue> {
  constexpr ThreadQueue() = default;
  ThreadQueue(const ThreadQueue&) = delete;
  ThreadQueue& operator=(const ThreadQueue&) = delete;
};

}  // namespace weft
