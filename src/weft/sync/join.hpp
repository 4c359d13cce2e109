/// @file
/// Waiting for a thread's end, and taking its result.
#pragma once

#include <weft/sched/lifecycle.hpp>
#include <weft/timer/wait.hpp>

namespace weft {

/// What a thread has if it can be joined.
struct Joinable final : Attachment {
  static constexpr auto tag = tag_of("joinable");

  void on_exit(void* value) override {
    result = value;
    if (joiner) wake(*joiner);
  }

  Thread* joiner = nullptr;
  void* result = nullptr;
};

/// Has a new thread stay as a zombie until it is joined. Call it before the thread gets any other
/// attachment, so that the joiner is the last to be told of the end.
inline Status make_joinable(Thread& thread) {
  thread.kept = thread.attachments.add<Joinable>() != nullptr;
  return thread.kept ? Status{} : Error{ENOMEM};
}

/// Waits until `thread` is a zombie, and returns its result. EINVAL if it is not joinable or has a
/// joiner; EDEADLK if it is the caller; EINTR if `interruptible`.
[[gnu::always_inline]] inline Result<void*> wait_for_end(Thread& thread, bool interruptible,
                                                         Site site) {
  auto* joinable = thread.attachments.find<Joinable>();
  if (!joinable || !thread.kept) return Error{EINVAL};
  if (&thread == &this_thread()) return Error{EDEADLK};
  if (joinable->joiner) return Error{EINVAL};
  if (thread.state == State::zombie) return joinable->result;

  joinable->joiner = &this_thread();
  const AtEnd unregister([&] { joinable->joiner = nullptr; });
  const Why why = {Reason::join, interruptible, static_cast<std::uint32_t>(thread.id)};
  if (const Status woken = wait(why, nullptr, never, site); !woken) return woken.error();
  return joinable->result;
}

/// wait_for_end, and then frees the thread.
[[gnu::always_inline]] inline Result<void*> join(Thread& thread, Site site = here()) {
  const Result<void*> result = wait_for_end(thread, true, site);
  if (result) reap(thread);
  return result;
}

/// Nobody will join this thread: it is freed when it ends, or now if it has.
inline void detach(Thread& thread) {
  if (thread.state == State::zombie) return reap(thread);
  thread.kept = false;
}

}  // namespace weft
