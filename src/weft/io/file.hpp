/// @file
/// Reading and writing that looks blocking, but parks only the calling thread.
#pragma once

#include <sys/stat.h>
#include <sys/uio.h>

#include <span>
#include <string_view>

#include <weft/io/attempt.hpp>
#include <weft/io/retry.hpp>

namespace weft {

/// Owns a descriptor of any kind: a socket, a pipe, a terminal, a file. Timeouts measure silence:
/// each starts again whenever bytes move. Any call may fail with ETIME, EINTR, or what the system
/// call says. Several threads may use one File at a time.
class File {
 public:
  File() = default;
  File(File&& other) noexcept { swap(other); }
  File& operator=(File other) noexcept {
    swap(other);
    return *this;
  }
  ~File() { close(); }

  /// Takes over `fd`, or gives EBADF. Only a socket above 2 is made non-blocking, while held.
  static Result<File> adopt(int fd);

  /// Reads what has arrived and returns the count: 0 only at the end. ETIME, EINTR, or as read(2).
  Result<std::size_t> read(std::span<char> buffer, Timeout timeout = forever, Site site = here());
  Result<std::size_t> read(std::span<const iovec> buffers, Timeout timeout = forever,
                           Site site = here());
  /// Fills the buffer and returns the count, which is short only at the end. Fails as read does.
  Result<std::size_t> read_fully(std::span<char> buffer, Timeout timeout = forever,
                                 Site site = here());
  /// Writes all of it. ETIME, EINTR, or as write(2); a socket whose peer has gone gives EPIPE.
  Status write(std::string_view bytes, Timeout timeout = forever, Site site = here());

  /// Fills several buffers, and advances `rest` even if it fails. Fails as read does.
  Status read_all(std::span<iovec>& rest, Timeout timeout = forever, Site site = here());
  /// Writes several buffers, and advances `rest` even if it fails. Fails as write does.
  Status write_all(std::span<iovec>& rest, Timeout timeout = forever, Site site = here());

  /// Waits until poll(2) would report one of `events`. ETIME, EINTR, or EBADF if it is closed.
  Status wait_until_ready(short events, Timeout timeout = forever, Site site = here());

  /// Repeats a system call of yours while it says EAGAIN; on a blocking descriptor, only if ready.
  /// Returns what it returned. ETIME, EINTR, or its errno.
  template <class Call>
  Result<std::size_t> when_ready(short events, Timeout timeout, Site site, Call call,
                                 Manner manner = Manner::usual) {
    const Readiness readiness = {fd_, events, identity_, manner};
    const Result<std::size_t> done = retry(readiness, timeout, site, [&] {
      return kind_.ours || borrow_flag() || is_ready(fd_, events) ? call() : would_block();
    });
    const Status open = done && events == POLLOUT ? give_way_now(readiness, site) : Status{};
    return open ? done : open.error();
  }

  [[nodiscard]] int fd() const { return fd_; }  ///< The descriptor, or -1 if there is none.
  /// Closes it, and threads that are waiting for it get EBADF. Fails as close(2) does.
  Status close();
  /// Returns the descriptor, still open. A connection that Weft made becomes blocking.
  int release();

 protected:
  struct Kind {
    mode_t type = S_IFSOCK;
    bool tcp = false;
    bool ours = false;        ///< Made non-blocking from the start, so nobody else has a say.
    bool clear_flag = false;  ///< Whether to clear O_NONBLOCK on letting go.
  };
  File(int fd, Kind kind) : fd_(fd), kind_(kind), identity_(new_identity()) {}
  bool borrow_flag();

  int fd_ = -1;
  Kind kind_;
  Identity identity_ = unknown_identity;

 private:
  void swap(File& other) noexcept {
    std::swap(fd_, other.fd_);
    std::swap(kind_, other.kind_);
    std::swap(identity_, other.identity_);
    std::swap(emptied_, other.emptied_);
  }
  bool was_just_emptied();
  Result<std::size_t> write_some(std::span<iovec> buffers, Timeout timeout, Site site);

  Moment emptied_ = no_moment;
};

}  // namespace weft
