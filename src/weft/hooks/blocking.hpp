/// @file
/// Waiting the way a blocking system call does.
///
/// The hooks keep no table of descriptors. When a call cannot go on, they ask Linux whether the
/// descriptor is blocking and what its timeout is. So `fcntl`, `setsockopt` and `dup` need no hook,
/// and no answer can be out of date.
#pragma once

#include <fcntl.h>

#include <optional>

#include <weft/compat/translate.hpp>
#include <weft/hooks/libc.hpp>
#include <weft/io/retry.hpp>

namespace weft::hooks {

inline bool is_blocking(int fd) {
  const int flags = fcntl(fd, F_GETFL);
  return flags >= 0 && !(flags & O_NONBLOCK);
}

/// Zero if `fd` is no socket.
template <class T = int>
T socket_option(int fd, int name) {
  T value{};
  socklen_t size = sizeof value;
  getsockopt(fd, SOL_SOCKET, name, &value, &size);
  return value;
}

/// A timespec or timeval as a Timeout.
template <class Fraction>
Timeout to_timeout(time_t seconds, Fraction fraction) {
  const std::chrono::seconds whole(seconds);
  return seconds > INT32_MAX ? Timeout(whole) : Timeout(whole + fraction);  // lest it overflow
}

/// One hooked call. It may wait several times, and its socket's timeout covers them all.
class BlockingCall {
 public:
  BlockingCall(int fd, short events, Site site) : readiness_{fd, events}, site_(site) {}

  /// Repeats `attempt`, which never blocks, for as long as the real call would have blocked.
  template <class Call>
  Result<std::size_t> run(Call attempt) {
    const ssize_t result = attempt();
    if (result >= 0) return static_cast<std::size_t>(result);
    if (errno != EAGAIN) return Error{errno};
    if (!is_blocking(readiness_.fd)) return Error{EAGAIN};
    const Result<std::size_t> done = retry(readiness_, time_left(), site_, attempt);
    return done.timed_out() ? Error{EAGAIN} : done;
  }

  /// For the few waits that no event ends: sleeps a moment. EAGAIN when the time is up.
  Status pause() {
    if (time_left().is_zero()) return Error{EAGAIN};
    return sleep_for(std::chrono::milliseconds(1), site_);
  }

  /// Of SO_RCVTIMEO or SO_SNDTIMEO, counted from when this is first asked.
  Timeout time_left() {
    if (!deadline_) {
      const int name = readiness_.events == POLLIN ? SO_RCVTIMEO : SO_SNDTIMEO;
      const auto [seconds, micros] = socket_option<timeval>(readiness_.fd, name);
      const Timeout limit = to_timeout(seconds, std::chrono::microseconds(micros));
      deadline_ = limit.is_zero() ? never : limit.deadline();
    }
    return *deadline_ == never ? forever : std::chrono::nanoseconds(*deadline_ - now());
  }

 private:
  Readiness readiness_;
  Site site_;
  std::optional<Nanos> deadline_;
  KeepErrno keep_;
};

/// The blocking forms of the system calls, for a hooked thread. Each is as in its man page.
/// @{
Result<std::size_t> receive_message(int fd, msghdr& message, int flags, Site site);
Result<std::size_t> send_message(int fd, const msghdr& message, int flags, Site site);
Result<std::size_t> receive_messages(int fd, std::span<mmsghdr> messages, int flags,
                                     timespec* timeout, Site site);
Result<std::size_t> send_messages(int fd, std::span<mmsghdr> messages, int flags, Site site);
Result<std::size_t> read_buffers(int fd, std::span<const iovec> buffers, Site site);
Result<std::size_t> write_buffers(int fd, std::span<const iovec> buffers, Site site);
Result<std::size_t> accept_connection(int fd, sockaddr* peer, socklen_t* size, int flags,
                                      Site site);
Status make_connection(int fd, const sockaddr* peer, socklen_t size, Site site);
/// @}

}  // namespace weft::hooks
