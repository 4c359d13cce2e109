/// @file
/// The border between a program built by `weft cc` and Weft. The program crosses it at each of its
/// loads, stores and POSIX thread calls, and only there can it be preempted.
#pragma once

#include <dlfcn.h>

#include <array>
#include <csignal>
#include <vector>

#include <weft/explore/explore.hpp>
#include <weft/sync/wait_queue.hpp>

/// Stands in for a function of libc's. It is weak, since a program may have a `send` of its own.
#define WEFT_POSIX extern "C" [[gnu::weak]]
/// The place that called the running function.
#define WEFT_CALLER __builtin_return_address(0)
/// libc's own version of such a function.
#define WEFT_LIBC(name) weft::posix::libc<::name>(#name)

namespace weft::posix {

using explore::refuse;

template <auto ours>
auto libc(const char* name) {
  static const auto found = reinterpret_cast<decltype(ours)>(dlsym(RTLD_NEXT, name));
  return found;
}

/// False while Weft runs, whose own calls go on to libc.
extern bool in_program;
/// The signal whose handler is running, if any. It may have interrupted libc, so it takes no steps.
extern int handled_signal;

/// Notices a thread that goes round a loop and sees nothing new.
class SpinWatch {
 public:
  /// `sight` stands for what the thread looks at and what it finds there.
  void see(std::uint64_t sight, bool is_signal);
  void reset() { repeats_ = 0, waits_ = false; }
  [[nodiscard]] bool is_resting() { return rest_ > 0 && rest_-- > 0; }
  [[nodiscard]] bool should_give_way() const { return repeats_ >= patience && repeats_ % 16 == 0; }
  /// A loop that only reads its bound sees nothing new either. One that waits reads a signal: a
  /// volatile, an atomic, a lock or the clock.
  [[nodiscard]] bool waits() const { return repeats_ >= patience && waits_; }

 private:
  static constexpr std::uint64_t patience = 200;
  std::array<std::uint64_t, 24> sights_{};
  std::uint64_t count_ = 0, rest_ = 0, repeats_ = 0;
  bool waits_ = false;
};

/// What each thread has, once it has crossed the border.
struct Self final : Attachment {
  static constexpr auto tag = tag_of("posix");
  SpinWatch watch;
  bool overtaken = false;  ///< It was woken for a lock, and another thread took that first.
  void* (*start)(void*) = nullptr;  ///< Set until the thread has reached the program's own code.
  const void* subject = nullptr;    ///< What it last loaded, or the futex that it waits for.
  std::vector<void*> values;        ///< By key.
};
inline Self& self_of(Thread& thread) { return *thread.attachments.get<Self>(); }

/// The program is in Weft for as long as one of these lasts.
class Call {
 public:
  explicit Call(Site site);
  /// It begins with a step, at which the program may be preempted. `object` is a mutex or the like.
  enum Detail { other, signal, broadcast };
  Call(Site site, const void* object, Detail detail = other);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  /// A step at which the thread finds `value` at `address`.
  void step(const void* address, std::uint64_t value, bool is_signal, Nanos length = 100) const;

  /// Parks the thread. 0, or ETIMEDOUT.
  int wait(Reason reason, ThreadQueue* queue, Nanos deadline = never) const;

  /// The nearest place in the program's own code, since the call may come by way of std::mutex.
  /// Null if there is none.
  [[nodiscard]] Site line() const;

  const Site site;
  const bool from_program;
  Self& self;

 private:
  std::pair<void*, void (*)()> once_;
};

/// Whether an address is in the program's own code, and not in a library's.
bool is_programs(Site site);

/// See empty_loop.cpp. Programs seldom use this signal, and by default it is ignored.
void watch_for_empty_loops();
inline constexpr int watch_signal = SIGURG;

/// Lets the program run on the current thread.
void enter_program();

/// For the trace: the running thread loads or stores. A store's value is recorded at its next Call.
void trace_access(const Call& call, trace::Kind kind, const void* address, std::size_t size);

/// A time on one of libc's clocks, as a deadline on Weft's. Null means never.
Nanos deadline_of(clockid_t clock, const timespec* time);

/// How libc reports an error where pthread calls would return it.
inline int as_errno(int error) { return error == 0 ? 0 : (errno = error, -1); }

}  // namespace weft::posix
