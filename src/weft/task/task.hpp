/// @file
/// spawn: run a lambda as a thread, and join it for its result.
///
///     weft::Task answer = weft::spawn("sum", [] { return 6 * 7; });
///     std::printf("%d\n", answer.join());
#pragma once

#include <weft/task/dismiss.hpp>
#include <weft/task/launch.hpp>

namespace weft {

/// How things stood as a Task began, which tells its destructor why it is running.
struct Beginning {
  static Beginning now();

  /// False if the exit is destroying it. If an exception is, this dismisses the thread.
  bool prepare_to_join(Thread& owned) const;

  unsigned exceptions = 0;
  bool in_exit = false;
};

/// Owns a thread. Like std::jthread it joins when destroyed, so the thread may safely use the
/// locals of the scope that spawned it, unless those are on a shared stack. If an exception is
/// passing, the thread is interrupted first, as are those that it joins; if the program is exiting,
/// it is not waited for.
template <class T = void>
class [[nodiscard]] Task {
 public:
  Task() = default;
  explicit Task(Thread* thread) : thread_(thread), began_(Beginning::now()) {}
  Task(Task&& other) noexcept
      : thread_(std::exchange(other.thread_, nullptr)), began_(other.began_) {}
  Task& operator=(Task other) noexcept {
    std::swap(thread_, other.thread_);
    std::swap(began_, other.began_);
    return *this;
  }
  [[gnu::always_inline]] ~Task() {
    if (!thread_ || !began_.prepare_to_join(*thread_)) return;
    join(trace::destroying(this, here()));
    trace::destroyed();
  }

  /// Waits for the thread's end and returns what its function returned. An interrupt does not end
  /// this wait; it stays pending.
  T join(Site site = here()) {
    if (const Status ended = wait_for_owned(thread(), site); !ended) {
      panic("%s cannot join %s: %s", Label(this_thread()).text, Label(thread()).text,
            ended.error().code == EDEADLK ? "that is itself" : "it has a joiner already");
    }
    const std::unique_ptr<Thread, Reaper> zombie(std::exchange(thread_, nullptr));
    if constexpr (!std::is_void_v<T>) {
      auto& result = zombie->attachments.template find<Outcome<T>>()->result;
      if (!result) panic("%s exited without a result to join", Label(*zombie).text);
      return std::move(*result);
    }
  }

  /// Lets the thread run on with no owner.
  void detach() {
    weft::detach(thread());
    thread_ = nullptr;
  }

  /// Makes the thread's current or next wait fail with EINTR.
  void interrupt() { weft::interrupt(thread()); }

  /// True if join would not have to wait.
  [[nodiscard]] bool done() const { return thread().state == State::zombie; }
  /// True if it has a thread: one that it has not joined, detached or had moved away.
  [[nodiscard]] bool joinable() const { return thread_ != nullptr; }

  /// Its thread. Aborts the program if it has none.
  [[nodiscard]] Thread& thread() const {
    if (!thread_) panic("this Task has no thread: it was joined, detached or moved from");
    return *thread_;
  }

 private:
  struct Reaper {
    void operator()(Thread* zombie) const { reap(*zombie); }
  };

  Thread* thread_ = nullptr;
  Beginning began_;
};

template <class Function>
using TaskOf = Task<std::decay_t<std::invoke_result_t<Function&>>>;

/// Starts a thread at the back of the run queue and returns its Task; the caller goes on running.
/// ENOMEM if there is no memory for it; EINVAL if the stack is too large.
template <class Function>
Result<TaskOf<Function>> try_spawn(const Options& options, Function function,
                                   Site site = Opening{here()}.site) {
  const Result<Thread*> thread = create_thread(std::move(function), Role::joinable, options, site);
  if (!thread) return thread.error();
  return TaskOf<Function>(*thread);
}

/// As try_spawn, but failure throws std::system_error, as it does for std::thread.
template <class Function>
TaskOf<Function> spawn(const Options& options, Function function,
                       Site site = Opening{here()}.site) {
  return try_spawn(options, std::move(function), site).value();
}

template <class Function>
TaskOf<Function> spawn(std::string_view name, Function function, Site site = Opening{here()}.site) {
  return spawn(Options{.name = name}, std::move(function), site);
}

template <std::invocable Function>
TaskOf<Function> spawn(Function function, Site site = Opening{here()}.site) {
  return spawn(Options{}, std::move(function), site);
}

}  // namespace weft
