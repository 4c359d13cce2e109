/// @file
/// A thread's birth and end.
#pragma once

#include <concepts>
#include <memory>
#include <optional>
#include <string_view>
#include <type_traits>

#include <weft/sched/scheduler.hpp>

namespace weft {

/// How to make a thread, as in `{.name = "worker", .stack_size = 1 << 20}`.
struct Options {
  std::string_view name{};
  std::size_t stack_size = default_stack_size;
  StackSharing* shared = nullptr;  ///< A SharedStacks, to use instead of a private stack.
};

enum class Role : std::uint8_t {
  detached,   ///< Vanishes when it ends.
  joinable,   ///< Stays as a zombie until it is joined.
  coroutine,  ///< Starts suspended, and stays until it is released.
  idle,       ///< In no queue and no list.
};

/// Makes a thread that will call `entry(argument)`. It joins the back of the run queue, and the
/// caller goes on running.
Result<Thread*> create_thread(void* (*entry)(void*), void* argument, Role role = Role::detached,
                              const Options& options = {}, Site site = here());

/// Ends the running thread, as returning from its function does, but without unwinding its stack.
/// The primordial thread may call this too; the program then exits with 0 after its last thread.
[[noreturn]] void exit_thread(void* result = nullptr);

/// Frees a thread that is not running and is in no queue.
void reap(Thread& thread);

/// The parts of creating and freeing a thread, for restarting a coroutine. `admit` gives it an id
/// and makes it known to the scheduler.
void admit(Thread& thread, Site site);
void delete_attachments(Thread& thread);

/// Gives a thread the frame that it starts from, at the top of its stack.
void make_first_frame(Thread& thread, FloatMode float_mode);

/// Thrown inside a coroutine whose handle is destroyed, to unwind its stack. Let it pass.
struct Cancelled {};

/// Where a C++ thread leaves its result.
template <class T>
struct Outcome : Attachment {
  static constexpr Type tag = Type::body;
  Outcome() : Attachment(tag) {}
  std::optional<std::conditional_t<std::is_void_v<T>, bool, T>> result;
};

/// A lambda or other callable, kept with the thread that runs it.
template <class Function, class T = std::decay_t<std::invoke_result_t<Function&>>>
struct Body : Outcome<T> {
  explicit Body(Function&& function) : function(std::move(function)) {}

  static void* run(void* argument) {
    auto& body = *static_cast<Body*>(argument);
    try {
      if (this_thread().cancelled) return nullptr;  // before it ever ran
      if constexpr (std::is_void_v<T>) {
        (*body.function)();
      } else {
        body.result.emplace((*body.function)());
      }
    } catch (const Cancelled&) {
    }
    body.on_exit();  // before the thread's keys go, in case a destructor uses one
    return nullptr;
  }

  // Here, not in the destructor, since what the lambda captured may block as it is destroyed.
  void on_exit() override {
    Thread& self = this_thread();
    if (self.cancelled) self.interrupted = false;  // it is ending anyway
    function.reset();
    if (!self.joinable) this->result.reset();
  }

  std::optional<Function> function;
};

/// create_thread for a callable.
template <class Function>
Result<Thread*> create_thread(Function function, Role role, const Options& options, Site site) {
  std::unique_ptr<Body<Function>> body(new (std::nothrow) Body<Function>(std::move(function)));
  if (!body) return Error{ENOMEM};
  Result<Thread*> thread = create_thread(Body<Function>::run, body.get(), role, options, site);
  if (thread) (*thread)->attach(*body.release());
  return thread;
}

/// Starts a thread that nobody will join. The reference is good until it ends. Throws
/// std::system_error if there is no memory for it.
template <class Function>
Thread& launch(const Options& options, Function function, Site site = here()) {
  return *create_thread(std::move(function), Role::detached, options, site).value();
}

template <class Function>
Thread& launch(std::string_view name, Function function, Site site = here()) {
  return launch(Options{.name = name}, std::move(function), site);
}

template <std::invocable Function>
Thread& launch(Function function, Site site = here()) {
  return launch(Options{}, std::move(function), site);
}

}  // namespace weft
