/// @file
/// Coroutines. A coroutine is a Thread that runs when it is resumed, like a call, and gives
/// control back to its resumer when it suspends, blocks or ends. That needs nothing new of the
/// scheduler: the resumer waits at the front of the run queue, just behind the coroutine.
///
/// One that blocks goes on by itself when its event comes, through the run queue like any thread.
/// Nobody is waiting for it then, so at its next suspend it simply stops until it is resumed.
#pragma once

#include <weft/task/exiting.hpp>
#include <weft/task/launch.hpp>

namespace weft {

/// True if it can be resumed: it has not started yet, or has stopped in suspend.
inline bool is_suspended(const Thread& thread) {
  return thread.state == State::parked && thread.why.reason == Reason::suspended;
}

/// Ends "cannot resume it: ...", and the like: "it has finished", "it is running".
const char* describe_state(const Thread& coroutine);

/// Each records its event and then the caller's `park`. Out of line, to keep the switch short.
void trace_resume(Site site);
void trace_suspend(Site site);

/// Runs a coroutine until it suspends, blocks or ends. EINVAL if it has finished or is no
/// coroutine; EBUSY if it is running or blocked.
[[gnu::always_inline]] inline Status resume(Thread& coroutine, Site site = here()) {
  if (coroutine.scheduler_id != scheduler.id) blame("resumes a coroutine of another OS thread");
  if (!is_suspended(coroutine)) [[unlikely]] {
    return Error{is_coroutine(coroutine) && coroutine.state != State::zombie ? EBUSY : EINVAL};
  }
  Thread& self = *scheduler.current;
  self.why = {Reason::resume, false, static_cast<std::uint32_t>(coroutine.id)};
  run_next(self);
  run_next(coroutine);
  if (trace::enabled) [[unlikely]]
    trace_resume(site);
  schedule();
  return {};
}

/// The heart of suspend, for a caller that is known to be a coroutine with no handle to cancel it.
[[gnu::always_inline]] inline void stop_until_resumed(Thread& self, Site site) {
  self.state = State::parked;
  self.why = {Reason::suspended, false};
  self.waiting_in = nullptr;
  if (trace::enabled) [[unlikely]]
    trace_suspend(site);
  schedule();
}

/// A cancellation is an interrupt that stays pending, so this seldom has to look further.
inline bool is_cancelled(const Thread& thread) {
  const Body* body = thread.interrupted ? thread.attachments.find<Body>() : nullptr;
  return body && body->cancelled;
}

/// Stops the running coroutine until it is resumed. EPERM if the caller is no coroutine.
[[gnu::always_inline]] inline Status suspend(Site site = here()) {
  if (!scheduler.current || !is_coroutine(*scheduler.current)) return Error{EPERM};
  if (!is_cancelled(*scheduler.current)) stop_until_resumed(*scheduler.current, site);
  if (!is_cancelled(*scheduler.current)) return {};
  scheduler.current->attachments.find<Body>()->refusals = 0;
  take_interrupt(*scheduler.current);  // throws, unless it is being unwound already
  return Error{EINTR};
}

/// Frees a coroutine wherever it has stopped, without unwinding its stack. EBUSY if it is running
/// or waiting for a coroutine that it resumed.
Status release(Thread& coroutine);

/// As release, but the coroutine stays, and starts from the beginning when next resumed.
Status restart(Thread& coroutine, Site site = here());

/// Unwinds a coroutine's stack, by throwing Cancelled from where it suspended or from its current
/// or next interruptible wait. Waits for it to end, and frees it. If `exiting` it waits for
/// nothing, so only one that is suspended is unwound.
void cancel(Thread& coroutine, bool exiting = is_exiting(), Site site = here());

/// What Coroutine::resume does for one that is not suspended.
[[gnu::cold]] Status refuse_resume(Thread& coroutine, Site site);

/// Owns a coroutine that runs a lambda. Destroying it runs the destructors of the lambda's locals.
///
///     weft::Coroutine counter([&] { for (n = 1;; ++n) weft::suspend(); });
///     counter.resume();  // n is 1
class Coroutine {
 public:
  Coroutine() = default;

  /// Makes one, suspended. Throws std::system_error where create returns an error.
  template <std::invocable Function>
  Coroutine(const Options& options, Function function, Site site = here())
      : Coroutine(create(options, std::move(function), site).value()) {}
  template <std::invocable Function>
  explicit Coroutine(Function function, Site site = here())
      : Coroutine(Options{}, std::move(function), site) {}

  /// Makes one, suspended. ENOMEM; EINVAL if the stack is too large.
  template <std::invocable Function>
  static Result<Coroutine> create(const Options& options, Function function,
                                  Site site = Opening{here()}.site) {
    const Result<Thread*> made = create_thread(std::move(function), Role::coroutine, options, site);
    if (!made) return made.error();
    Coroutine coroutine;
    coroutine.thread_ = {*made, Cancel{watch_for_exit()}};
    return coroutine;
  }

  /// Runs it until it suspends, blocks or ends. EINVAL if it has finished; EBUSY if it is running
  /// or blocked. If blocked, others get a turn first, so that a loop round this lets it get on.
  [[gnu::always_inline]] Status resume(Site site = here()) {
    return suspended() ? weft::resume(thread(), site) : refuse_resume(thread(), site);
  }
  /// True if it can be resumed.
  [[nodiscard]] bool suspended() const { return is_suspended(thread()); }
  /// True if its function has returned.
  [[nodiscard]] bool done() const { return thread().state == State::zombie; }

  /// Waits until its function has returned. Someone must resume it whenever it suspends. EINTR;
  /// EDEADLK if it is the caller; EINVAL if another thread is waiting for it.
  Status wait_until_done(Site site = here()) { return wait_for_end(thread(), true, site).error(); }

  /// Its thread. Aborts the program if it has none.
  [[nodiscard]] Thread& thread() const {
    if (!thread_) panic("this Coroutine is empty: it was moved from, or never given a function");
    return *thread_;
  }

 private:
  struct Cancel {
    void operator()(Thread* coroutine) const { cancel(*coroutine, is_exiting() && !made_in_exit); }
    bool made_in_exit;
  };
  std::unique_ptr<Thread, Cancel> thread_;
};

}  // namespace weft
