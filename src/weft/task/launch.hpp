/// @file
/// launch: run a lambda as a thread that nobody joins.
#pragma once

#include <concepts>
#include <optional>
#include <type_traits>

#include <weft/task/create.hpp>
#include <weft/task/lent_locals.hpp>

namespace weft {

/// Thrown inside a coroutine whose handle is destroyed, to unwind its stack. Let it pass. If some
/// library swallows it, the coroutine's next waits fail with EINTR, and then one throws it again.
struct Cancelled {};

/// In a default argument, `Opening{here()}.site` is on the line where the call begins. If the call
/// initialises an object, g++ puts a bare `here()` on its last line, which is a lambda's `});`.
struct Opening {
  Site site;
};

/// What every thread that runs a lambda has.
struct Body : Start {
  bool on_interrupt() override;

  bool cancelled = false;     ///< Its Coroutine handle is being destroyed.
  bool told = false;          ///< One of its waits has said so.
  std::uint8_t refusals = 0;  ///< How many must fail before Cancelled is thrown again.
};

/// Where it leaves its result.
template <class T>
struct Outcome : Body {
  std::optional<std::conditional_t<std::is_void_v<T>, bool, T>> result;
};

/// A lambda or other callable, kept with the thread that runs it.
template <class Function, class T = std::decay_t<std::invoke_result_t<Function&>>>
struct BodyOf final : Outcome<T> {
  BodyOf(Function&& callable, Site site) {
    this->code = site;
    if constexpr (std::is_pointer_v<Function>) this->code = reinterpret_cast<const void*>(callable);
    const bool suspect =
        may_refer<Function> && sharing.find_frames &&
        prepare_to_search({reinterpret_cast<std::byte*>(&function), sizeof function});
    function.emplace(std::move(callable));
    if (suspect) refuse_lent_locals(*function);
  }

  // When a scheduler stops, none of its threads' code runs, so these two are forgotten.
  ~BodyOf() override {
    if (scheduler.current) return;
    std::construct_at(&function);
    std::construct_at(&this->result);
  }

  static void* run(void* argument) {
    auto& body = *static_cast<BodyOf*>(argument);
    try {
      if (body.cancelled) return nullptr;  // before it ever ran
      if constexpr (std::is_void_v<T>) {
        (*body.function)();
      } else {
        body.result.emplace((*body.function)());
      }
    } catch (const Cancelled&) {
    }
    body.on_exit(nullptr);  // before the thread's keys go, in case a destructor uses one
    return nullptr;
  }

  // Here, not in the destructor, since what the lambda captured may block as it is destroyed.
  void on_exit(void* /*result*/) override {
    Thread& self = this_thread();
    if (this->cancelled) self.interrupted = false;  // it is ending anyway
    function.reset();
    if (!self.kept) this->result.reset();
  }

  std::optional<Function> function;
};

/// create_thread for a callable.
template <class Function>
Result<Thread*> create_thread(Function function, Role role, const Options& options, Site site) {
  return create_thread(BodyOf<Function>::run, nullptr, role, options, site, [&](Thread& thread) {
    if (role == Role::coroutine && !make_joinable(thread)) return false;  // its handle may wait
    thread.argument = thread.attachments.add<BodyOf<Function>>(std::move(function), site);
    return thread.argument != nullptr;
  });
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
