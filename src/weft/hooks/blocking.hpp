/// @file
/// Waiting the way a blocking system call does.
///
/// The hooks trust no table of descriptors. When a call cannot go on, they ask Linux whether the
/// descriptor is blocking and what its timeout is. So `fcntl`, `setsockopt` and `dup` need no hook,
/// and no answer can be out of date.
#pragma once

#include <fcntl.h>

#include <array>
#include <optional>

#include <weft/compat/translate.hpp>
#include <weft/hooks/libc.hpp>
#include <weft/io/attempt.hpp>
#include <weft/io/retry.hpp>

namespace weft::hooks {

inline bool is_blocking(int fd) {
  const int flags = fcntl(fd, F_GETFL);
  return flags >= 0 && !(flags & O_NONBLOCK);
}

inline std::size_t total_size(std::span<const iovec> buffers) {
  std::size_t total = 0;
  for (const iovec& buffer : buffers) total += buffer.iov_len;
  return total;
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

inline Timeout to_timeout(timespec time) {
  return to_timeout(time.tv_sec, std::chrono::nanoseconds(time.tv_nsec));
}

inline Timeout to_timeout(timeval time) {
  return to_timeout(time.tv_sec, std::chrono::microseconds(time.tv_usec));
}

/// Refers to a lambda that makes one system call without blocking. Unlike std::function it never
/// allocates, and unlike a template parameter it keeps the names in a backtrace short.
class Attempt {
 public:
  template <class Call>
  Attempt(const Call& call)
      : call_(&call),
        invoke_([](const void* that) -> ssize_t { return (*static_cast<const Call*>(that))(); }) {}
  ssize_t operator()() const { return invoke_(call_); }

 private:
  const void* call_;
  ssize_t (*invoke_)(const void*);
};

/// One hooked call. It may wait several times, and its socket's timeout covers them all.
class BlockingCall {
 public:
  BlockingCall(int fd, short events, Site site, Manner manner = Manner::usual)
      : readiness_{fd, events, unknown_identity, manner}, site_(site) {}

  /// Repeats `attempt` for as long as the real call would have blocked.
  Result<std::size_t> run(Attempt attempt);
  /// For the few waits that no event ends: sleeps a moment. EAGAIN when the time is up.
  Status pause();

  /// Of SO_RCVTIMEO or SO_SNDTIMEO, counted from when this is first asked.
  Timeout time_left();
  /// Counts this against the socket's timeout.
  void note_time_spent(Nanos time) { spent_ += time; }
  /// In place of a socket's.
  void set_timeout(Timeout timeout) { deadline_ = timeout.deadline(); }

 private:
  void give_way_if_safe();
  Result<std::size_t> wait_and_retry(Attempt attempt);

  Readiness readiness_;
  Site site_;
  std::optional<Nanos> deadline_;
  Nanos spent_ = 0;
  Status open_;  // EBADF once the descriptor has been closed while this gave way
  bool begun_ = false;
  KeepErrno keep_;
};

/// The blocking forms of the system calls, for a hooked thread. Each is as in its man page.
/// @{
Result<std::size_t> receive_bytes(int fd, std::span<char> buffer, Site site);
Result<std::size_t> receive_message(int fd, msghdr& message, int flags, Site site);
Result<std::size_t> send_message(int fd, const msghdr& message, int flags, Site site);
Result<std::size_t> receive_messages(int fd, std::span<mmsghdr> messages, int flags,
                                     timespec* timeout, Site site);
Result<std::size_t> send_messages(int fd, std::span<mmsghdr> messages, int flags, Site site);
Result<std::size_t> read_buffers(int fd, std::span<const iovec> buffers, Site site);
Result<std::size_t> write_buffers(int fd, std::span<const iovec> buffers, Site site);
Result<std::size_t> send_file(int fd, int file, off_t* offset, std::size_t count, Site site);
int look_up(const char* host, const char* service, const addrinfo* hints, addrinfo** found,
            Site site);
Result<std::size_t> accept_connection(int fd, sockaddr* peer, socklen_t* size, int flags,
                                      Site site);
Status make_connection(int fd, const sockaddr* peer, socklen_t size, Site site);
Result<std::size_t> select_descriptors(int count, std::array<fd_set*, 3> sets, Nanos deadline,
                                       Site site);
Result<std::size_t> wait_for_events(int epoll, epoll_event* events, int most, Nanos deadline,
                                    Site site);
Result<pid_t> wait_for_child(pid_t which, int* status, int options, Site site);
/// @}

}  // namespace weft::hooks
