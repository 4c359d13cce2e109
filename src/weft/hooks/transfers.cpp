// Reading and writing. A socket is asked not to block, one call at a time, with MSG_DONTWAIT.
// Other descriptors have no such flag, so they are polled first. Setting O_NONBLOCK would be
// simpler, but it would show in every process that shares the descriptor.
#include <sys/ioctl.h>
#include <sys/stat.h>

#include <climits>

#include <weft/hooks/blocking.hpp>

namespace weft::hooks {
namespace {

using Buffers = std::span<const iovec>;

Buffers buffers_of(const msghdr& message) { return {message.msg_iov, message.msg_iovlen}; }

msghdr with_buffers(Buffers buffers, msghdr message = {}) {
  message.msg_iov = const_cast<iovec*>(buffers.data());
  message.msg_iovlen = buffers.size();
  return message;
}

std::size_t total_size(Buffers buffers) {
  std::size_t total = 0;
  for (const iovec& buffer : buffers) total += buffer.iov_len;
  return total;
}

// Goes on with a transfer that has moved `done` bytes, giving `move` the rest a buffer at a time.
// If that stops short the bytes so far still count, so it is no error.
template <class Move>
std::size_t finish(Buffers buffers, std::size_t done, Move move) {
  std::size_t end = 0;
  for (const iovec& buffer : buffers) {
    for (end += buffer.iov_len; done < end;) {
      const iovec rest = {static_cast<char*>(buffer.iov_base) + buffer.iov_len - (end - done),
                          end - done};
      const std::size_t moved = move(Buffers(&rest, 1)).value_or(0);
      if (moved == 0) return done;
      done += moved;
    }
  }
  return done;
}

// Descriptors sent over a Unix socket end a read, even one that waits for all.
bool carries_descriptors(msghdr& message) {
  for (cmsghdr* each = CMSG_FIRSTHDR(&message); each; each = CMSG_NXTHDR(&message, each)) {
    if (each->cmsg_level == SOL_SOCKET && each->cmsg_type == SCM_RIGHTS) return true;
  }
  return false;
}

bool is_hung_up_and_empty(int fd) {
  pollfd wanted = {fd, 0, 0};
  int unread = 0;
  return libc().poll(&wanted, 1, 0) == 1 && (wanted.revents & POLLHUP) &&
         ioctl(fd, FIONREAD, &unread) == 0 && unread == 0;
}

// `fd` may wait, and is open in a mode that allows the transfer.
bool can_block(int fd, int wrong_mode) {
  return is_blocking(fd) && (fcntl(fd, F_GETFL) & O_ACCMODE) != wrong_mode;
}

bool is_pipe(int fd) {
  struct stat status = {};
  return fstat(fd, &status) == 0 && S_ISFIFO(status.st_mode);
}

}  // namespace

Result<std::size_t> receive_message(int fd, msghdr& message, int flags, Site site) {
  BlockingCall call(fd, POLLIN, site);
  const msghdr asked = message;
  bool has_some = false;
  const auto receive = [&](Buffers into) {
    msghdr part = with_buffers(into, asked);
    const auto got = call.run([&]() -> ssize_t {
      // A reset is reported once. This call will return bytes, so it must leave that for the next.
      if (has_some && is_hung_up_and_empty(fd)) return compat::fail(ECONNRESET);
      return libc().recvmsg(fd, &part, flags | MSG_DONTWAIT);
    });
    if (got) message = with_buffers(buffers_of(asked), part);
    has_some = true;
    return got;
  };
  const Buffers buffers = buffers_of(asked);
  Result<std::size_t> got = receive(buffers);
  const auto is_short = [&] { return got && *got > 0 && *got < total_size(buffers); };
  if (!(flags & MSG_WAITALL) || !is_short()) return got;
  if (!is_blocking(fd) || socket_option(fd, SO_TYPE) != SOCK_STREAM) return got;

  if (flags & MSG_PEEK) {  // the bytes stay, so the socket stays ready and cannot be waited for
    for (bool ended = false; is_short() && !ended && call.pause(); got = receive(buffers)) {
      ended = is_ready(fd, POLLRDHUP);
    }
    return got;
  }
  return finish(buffers, *got, [&](Buffers rest) {
    return carries_descriptors(message) ? Result<std::size_t>(0) : receive(rest);
  });
}

Result<std::size_t> send_message(int fd, const msghdr& message, int flags, Site site) {
  BlockingCall call(fd, POLLOUT, site);
  const auto send = [&](const msghdr& part, int more_flags) {
    return call.run([&] { return libc().sendmsg(fd, &part, flags | more_flags | MSG_DONTWAIT); });
  };
  const Result<std::size_t> sent = send(message, 0);
  if (!sent) return sent;
  // Ancillary data went with the first bytes. A call that has sent some raises no SIGPIPE.
  return finish(buffers_of(message), *sent,
                [&](Buffers rest) { return send(with_buffers(rest), MSG_NOSIGNAL); });
}

Result<std::size_t> receive_messages(int fd, std::span<mmsghdr> messages, int flags,
                                     timespec* timeout, Site site) {
  const auto limit = [](timespec time) {
    return to_timeout(time.tv_sec, std::chrono::nanoseconds(time.tv_nsec));
  };
  const Nanos deadline = timeout ? limit(*timeout).deadline() : never;
  std::size_t count = 0;
  while (count < messages.size()) {
    const std::span rest = messages.subspan(count);
    const Result<std::size_t> got = BlockingCall(fd, POLLIN, site).run([&] {
      return libc().recvmmsg(fd, rest.data(), rest.size(), flags | MSG_DONTWAIT, nullptr);
    });
    if (!got) return count > 0 ? count : got;
    count += *got;
    if (timeout) as_timespec(std::max<Nanos>(deadline - now(), 0), *timeout);
    // As in Linux, the timeout is looked at only when a message has come.
    if ((flags & MSG_WAITFORONE) || now() >= deadline) break;
  }
  return count;
}

Result<std::size_t> send_messages(int fd, std::span<mmsghdr> messages, int flags, Site site) {
  std::size_t count = 0;
  for (mmsghdr& each : messages) {
    const Result<std::size_t> sent = send_message(fd, each.msg_hdr, flags, site);
    if (!sent) return count > 0 ? count : sent;
    each.msg_len = *sent;
    ++count;
    if (*sent < total_size(buffers_of(each.msg_hdr))) break;
  }
  return count;
}

Result<std::size_t> read_buffers(int fd, Buffers buffers, Site site) {
  const bool empty = total_size(buffers) == 0;  // returns at once, and takes no datagram
  msghdr message = with_buffers(buffers);
  const Result<std::size_t> got = empty ? Error{ENOTSOCK} : receive_message(fd, message, 0, site);
  if (got.error().code != ENOTSOCK) return got;

  return BlockingCall(fd, POLLIN, site).run([&]() -> ssize_t {
    if (!empty && !is_ready(fd, POLLIN) && can_block(fd, O_WRONLY)) return compat::fail(EAGAIN);
    return libc().readv(fd, buffers.data(), static_cast<int>(buffers.size()));
  });
}

Result<std::size_t> write_buffers(int fd, Buffers buffers, Site site) {
  const Result<std::size_t> sent = send_message(fd, with_buffers(buffers), 0, site);
  if (sent.error().code != ENOTSOCK) return sent;

  BlockingCall call(fd, POLLOUT, site);
  const std::size_t total = total_size(buffers);
  const bool may_wait = total > 0 && can_block(fd, O_RDONLY);
  const auto write = [&](Buffers part) {
    return call.run([&]() -> ssize_t {
      if (may_wait && !is_ready(fd, POLLOUT)) return compat::fail(EAGAIN);
      return libc().writev(fd, part.data(), static_cast<int>(part.size()));
    });
  };
  if (!may_wait || total <= PIPE_BUF || !is_pipe(fd)) return write(buffers);

  // A pipe that is ready has room for PIPE_BUF bytes, and perhaps for no more.
  Result<std::size_t> last = 0;
  const std::size_t done = finish(buffers, 0, [&](Buffers rest) {
    const iovec piece = {rest[0].iov_base, std::min<std::size_t>(rest[0].iov_len, PIPE_BUF)};
    return last = write({&piece, 1});
  });
  return done > 0 ? done : last;
}

}  // namespace weft::hooks
