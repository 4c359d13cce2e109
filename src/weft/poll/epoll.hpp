/// @file
/// The OS's side of polling: one epoll instance.
#pragma once

#include <sys/epoll.h>

#include <array>
#include <atomic>
#include <span>

#include <weft/base/clock.hpp>
#include <weft/base/result.hpp>

#pragma GCC visibility push(hidden)  // not part of the API
namespace weft {

class Epoll {
 public:
  Epoll() = default;
  Epoll(const Epoll&) = delete;
  Epoll& operator=(const Epoll&) = delete;
  ~Epoll() { close(); }

  [[nodiscard]] bool is_open() const { return fd_ >= 0; }
  Status open();
  void close();

  /// Reports changes to `fd` from now on, and at once if it is ready already. `known` is a guess
  /// at whether epoll has it; the result is the truth.
  Result<bool> watch(int fd, std::uint32_t events, bool known) const;
  void unwatch(int fd) const;

  /// What has changed, waiting at most `timeout` for it. Empty if a signal came first.
  std::span<const epoll_event> wait(Nanos timeout);

  /// Cleared when epoll_pwait2 turns out to be missing.
  static inline std::atomic<bool> has_pwait2 = true;

 private:
  int fd_ = -1;
  // Few enough that what the idle thread touches for them is still in the cache when they run.
  std::array<epoll_event, 256> ready_;
};

}  // namespace weft
#pragma GCC visibility pop
