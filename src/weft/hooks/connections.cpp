// connect and accept. Neither takes a flag that says not to block.
#include <mutex>

#include <weft/hooks/blocking.hpp>
#include <weft/net/socket.hpp>

namespace weft::hooks {
namespace {

// Several processes or OS threads may share a listener, and all see it ready. The losers would
// block in accept, so they take turns to look and accept.
class AcceptTurn {
 public:
  explicit AcceptTurn(int fd) : fd_(fd) { lock_among_processes(F_WRLCK); }
  AcceptTurn(const AcceptTurn&) = delete;
  AcceptTurn& operator=(const AcceptTurn&) = delete;
  ~AcceptTurn() { lock_among_processes(F_UNLCK); }

 private:
  void lock_among_processes(short type) const {
    const KeepErrno keep;
    struct flock lock = {};
    lock.l_type = type;
    TEMP_FAILURE_RETRY(fcntl(fd_, F_SETLKW, &lock));
  }

  static inline std::mutex among_os_threads;
  // A child must not inherit the mutex from an OS thread that it does not have.
  static inline const int fork_handlers =
      pthread_atfork(nullptr, nullptr, [] { new (&among_os_threads) std::mutex; });

  std::scoped_lock<std::mutex> held_{among_os_threads};
  int fd_;
};

// O_NONBLOCK is set for this one system call. No other thread runs meanwhile to see it.
int connect_without_blocking(int fd, const sockaddr* peer, socklen_t size) {
  const int flags = fcntl(fd, F_GETFL);
  fcntl(fd, F_SETFL, flags | O_NONBLOCK);
  const int result = libc().connect(fd, peer, size);
  const KeepErrno keep;
  fcntl(fd, F_SETFL, flags);
  return result;
}

}  // namespace

Result<std::size_t> accept_connection(int fd, sockaddr* peer, socklen_t* size, int flags,
                                      Site site) {
  if (flags & ~(SOCK_NONBLOCK | SOCK_CLOEXEC)) return Error{EINVAL};
  const AtEnd pass([fd] { pass_turn(fd); });
  return BlockingCall(fd, POLLIN, site, Manner::in_turn).run([&] {
    const AcceptTurn turn(fd);
    if (!is_ready(fd, POLLIN) && socket_option(fd, SO_ACCEPTCONN)) return compat::fail(EAGAIN);
    return libc().accept4(fd, peer, size, flags);
  });
}

Status make_connection(int fd, const sockaddr* peer, socklen_t size, Site site) {
  BlockingCall call(fd, POLLOUT, site);
  for (;;) {
    const Status connected = retry_connect({fd, POLLOUT}, call.time_left(), site, [&] {
      return connect_without_blocking(fd, peer, size);
    });
    if (connected.timed_out()) return Error{EINPROGRESS};
    if (connected.error().code != EAGAIN || peer->sa_family != AF_UNIX) return connected;
    if (const Status paused = call.pause(); !paused) return paused;  // the listener's queue is full
  }
}

}  // namespace weft::hooks
