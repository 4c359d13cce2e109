/// @file
/// Making a thread to order: named, joinable, or on a shared stack.
#pragma once

#include <memory>
#include <string_view>

#include <weft/inspect/census.hpp>
#include <weft/inspect/kinds.hpp>
#include <weft/inspect/names.hpp>
#include <weft/policy/job.hpp>
#include <weft/sync/join.hpp>

namespace weft {

/// Stacks that threads take turns on. The coro layer implements this.
struct StackSharing {
  /// As make_thread, on one of the stacks.
  virtual Result<Thread*> make_thread(void* (*entry)(void*), void* argument) = 0;

 protected:
  ~StackSharing() = default;
};

/// How to make a thread, as in `{.name = "worker", .stack_size = 1 << 20}`.
struct Options {
  std::string_view name{};
  std::size_t stack_size = default_stack_size;
  StackSharing* shared = nullptr;  ///< A SharedStacks, to use instead of a private stack.
  int priority = 0;                ///< A higher number runs first, under a policy that looks at it.
};

enum class Role : std::uint8_t {
  detached,   ///< Vanishes when it ends.
  joinable,   ///< Stays as a zombie until it is joined.
  coroutine,  ///< Starts suspended, and stays until it is released.
};

/// Gives a new thread its id, and puts it where its role says.
inline void admit(Thread& thread, Role role, Site site) {
  admit(thread, site,
        thread.kept * trace::joinable_flag + (role == Role::coroutine) * trace::coroutine_flag);
  if (trace::enabled) trace_shared_stack(thread);
  if (role != Role::coroutine) return make_runnable(thread);
  thread.state = State::parked;
  thread.why = {Reason::suspended, false};
  thread.waiting_in = nullptr;
}

/// create_thread, with a role and options. `equip(thread)` may add attachments before the thread is
/// admitted, and returns false if there is no memory for them.
template <class Equip>
[[gnu::always_inline]] inline Result<Thread*> create_thread(void* (*entry)(void*), void* argument,
                                                            Role role, const Options& options,
                                                            Site site, Equip equip) {
  const Result<Thread*> made = options.shared ? options.shared->make_thread(entry, argument)
                                              : make_thread(entry, argument, options.stack_size);
  if (!made) return made;
  const auto discard = [](Thread* thread) {
    thread->attachments.clear();
    thread->dispose(*thread);
  };
  std::unique_ptr<Thread, decltype(discard)> thread(*made);
  thread->kept = role != Role::detached;
  if (role == Role::joinable && !make_joinable(*thread)) return Error{ENOMEM};
  if (!equip(*thread)) return Error{ENOMEM};
  if (role == Role::coroutine && !(*made)->attachments.add<CoroutineMark>()) return Error{ENOMEM};
  const auto* job = options.priority == 0
                        ? nullptr
                        : (*made)->attachments.add<policies::Job>(**made, options.priority);
  if (options.priority != 0 && !job) return Error{ENOMEM};

  admit(*thread.release(), role, site);
  if (job) policies::trace_priority(*job);
  if (options.name.empty() || set_name(**made, options.name)) return made;
  reap(**made);
  return Error{ENOMEM};
}

inline Result<Thread*> create_thread(void* (*entry)(void*), void* argument, Role role,
                                     const Options& options = {}, Site site = here()) {
  return create_thread(entry, argument, role, options, site, [](Thread&) { return true; });
}

}  // namespace weft
