// Reading and writing. A socket is asked not to block, one call at a time, with MSG_DONTWAIT, and
// attempt_transfer does the like for the rest. Setting O_NONBLOCK would be simpler, but it would
// show in every process that shares the descriptor.
#include <linux/magic.h>
#include <linux/major.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>
#include <termios.h>

#include <cstdio>
#include <vector>

#include <weft/hooks/blocking.hpp>
#include <weft/hooks/shortcut.hpp>
#include <weft/io/file.hpp>

namespace weft::hooks {
namespace {

using Buffers = std::span<const iovec>;

Buffers buffers_of(const msghdr& message) { return {message.msg_iov, message.msg_iovlen}; }

msghdr with_buffers(Buffers buffers, msghdr message = {}) {
  message.msg_iov = const_cast<iovec*>(buffers.data());
  message.msg_iovlen = buffers.size();
  return message;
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

bool reports(int fd, short event) {
  pollfd wanted = {fd, event, 0};
  return libc().poll(&wanted, 1, 0) == 1 && (wanted.revents & event);
}

bool is_hung_up_and_empty(int fd) {
  int unread = 0;
  return reports(fd, POLLHUP) && ioctl(fd, FIONREAD, &unread) == 0 && unread == 0;
}

// Once a datagram socket is shut down, a receive that may block says 0, but ours says EAGAIN.
// epoll reports the shutdown, so it is enough to look after a wake-up that brought nothing.
Result<std::size_t> receive_or_end(BlockingCall& call, int fd, Attempt attempt) {
  int failures = 0;
  return call.run([&]() -> ssize_t {
    const ssize_t got = attempt();
    if (got >= 0 || errno != EAGAIN || ++failures == 1) return got;
    if (!reports(fd, POLLRDHUP)) return compat::fail(EAGAIN);
    const ssize_t last = attempt();  // what came just before the end
    return last < 0 && errno == EAGAIN ? 0 : last;
  });
}

// Opened a second time, a pipe or terminal is the same one, but with flags of its own. So this can
// use O_NONBLOCK unseen. EAGAIN if it cannot be opened.
ssize_t attempt_privately(int fd, short direction, Buffers buffers) {
  char path[32];
  std::snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
  const int mode = fcntl(fd, F_GETFL) & O_ACCMODE;
  const int own = open(path, mode | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
  if (own < 0) return compat::fail(EAGAIN);
  const auto transfer = direction == POLLIN ? libc().readv : libc().writev;
  const ssize_t moved = transfer(own, buffers.data(), static_cast<int>(buffers.size()));
  const KeepErrno keep;
  libc().close(own);
  return moved;
}

bool has_name(int pipe) {
  struct statfs system = {};
  return fstatfs(pipe, &system) == 0 && system.f_type != PIPEFS_MAGIC;
}

// attempt_transfer errs on the safe side where Linux makes it rely on poll(2). That calls a pipe
// full while its last page has room, and a named one empty if no writer has ever come. It also
// cuts a line for a terminal in two, and another process's output could land in between.
ssize_t attempt_exactly(int fd, const struct stat& file, short direction, Buffers buffers) {
  const bool to_terminal = direction == POLLOUT && S_ISCHR(file.st_mode) &&
                           major(file.st_rdev) == UNIX98_PTY_SLAVE_MAJOR;
  if (to_terminal) {
    const ssize_t moved = attempt_privately(fd, direction, buffers);
    if (moved >= 0 || errno != EAGAIN) return moved;
  }
  const ssize_t moved = attempt_transfer(fd, file.st_mode, direction, buffers);
  if (moved >= 0 || errno != EAGAIN) return moved;
  // An eventfd or timerfd refuses less than its 8 bytes without waiting.
  if ((file.st_mode & S_IFMT) == 0 && total_size(buffers) < 8) return compat::fail(EINVAL);
  const int wrong_mode = direction == POLLIN ? O_WRONLY : O_RDONLY;
  if ((fcntl(fd, F_GETFL) & O_ACCMODE) == wrong_mode) return compat::fail(EBADF);
  const bool in_doubt = S_ISFIFO(file.st_mode) && (direction == POLLOUT || has_name(fd));
  return in_doubt ? attempt_privately(fd, direction, buffers) : compat::fail(EAGAIN);
}

// A terminal with VMIN 0 gives up after VTIME tenths of a second.
std::optional<Timeout> terminal_patience(int fd) {
  termios mode = {};
  if (tcgetattr(fd, &mode) != 0 || (mode.c_lflag & ICANON) || mode.c_cc[VMIN] > 0) return {};
  return Timeout(std::chrono::milliseconds(100 * mode.c_cc[VTIME]));
}

}  // namespace

Result<std::size_t> receive_bytes(int fd, std::span<char> buffer, Site site) {
  BlockingCall call(fd, POLLIN, site);
  if (Shortcut* shortcut = Shortcut::find(fd); shortcut && shortcut->applies()) {
    const Result<Nanos> waited = shortcut->wait(site);
    if (!waited) return waited.error();
    call.note_time_spent(*waited);
  }
  const Result<std::size_t> got = receive_or_end(call, fd, [&] {
    return libc().recvfrom(fd, buffer.data(), buffer.size(), MSG_DONTWAIT, nullptr, nullptr);
  });
  if (Shortcut* shortcut = Shortcut::find(fd)) {
    shortcut->note_read(got && *got > 0 && *got < buffer.size());
  }
  return got;
}

Result<std::size_t> receive_message(int fd, msghdr& message, int flags, Site site) {
  BlockingCall call(fd, POLLIN, site);
  const msghdr asked = message;
  bool has_some = false;
  const auto receive = [&](Buffers into) {
    msghdr part = with_buffers(into, asked);
    const auto got = receive_or_end(call, fd, [&]() -> ssize_t {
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
    const int all_flags = flags | more_flags | MSG_DONTWAIT;
    return call.run([&] {
      // sendto is the shorter way through the OS.
      if (part.msg_iovlen != 1 || part.msg_controllen > 0)
        return libc().sendmsg(fd, &part, all_flags);
      return libc().sendto(fd, part.msg_iov->iov_base, part.msg_iov->iov_len, all_flags,
                           static_cast<sockaddr*>(part.msg_name), part.msg_namelen);
    });
  };
  const Result<std::size_t> sent = send(message, 0);
  if (!sent) return sent;
  // Ancillary data went with the first bytes. A call that has sent some raises no SIGPIPE.
  return finish(buffers_of(message), *sent,
                [&](Buffers rest) { return send(with_buffers(rest), MSG_NOSIGNAL); });
}

Result<std::size_t> receive_messages(int fd, std::span<mmsghdr> messages, int flags,
                                     timespec* timeout, Site site) {
  const Nanos deadline = timeout ? to_timeout(*timeout).deadline() : never;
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
  if (total_size(buffers) > 0) {  // else it returns at once, and takes no datagram
    msghdr message = with_buffers(buffers);
    const std::span first(static_cast<char*>(buffers[0].iov_base), buffers[0].iov_len);
    const Result<std::size_t> got = buffers.size() == 1 ? receive_bytes(fd, first, site)
                                                        : receive_message(fd, message, 0, site);
    if (got.error().code != ENOTSOCK) return got;
  }
  BlockingCall call(fd, POLLIN, site);
  struct stat file = {};
  if (fstat(fd, &file) != 0) return Error{errno};
  const std::optional<Timeout> patience =
      S_ISCHR(file.st_mode) && is_blocking(fd) ? terminal_patience(fd) : std::nullopt;
  if (patience) call.set_timeout(*patience);
  const auto got = call.run([&] { return attempt_exactly(fd, file, POLLIN, buffers); });
  return patience && got.error().code == EAGAIN ? 0 : got;
}

Result<std::size_t> write_buffers(int fd, Buffers buffers, Site site) {
  const Result<std::size_t> sent = send_message(fd, with_buffers(buffers), 0, site);
  if (sent.error().code != ENOTSOCK) return sent;

  BlockingCall call(fd, POLLOUT, site);
  struct stat file = {};
  if (fstat(fd, &file) != 0) return Error{errno};
  const auto write = [&](Buffers part) {
    return call.run([&] { return attempt_exactly(fd, file, POLLOUT, part); });
  };
  const Result<std::size_t> written = write(buffers);
  const bool is_stream = S_ISFIFO(file.st_mode) || (S_ISCHR(file.st_mode) && isatty(fd));
  return written && is_stream ? finish(buffers, *written, write) : written;
}

// sendfile takes no flag that says not to block, so the bytes go through a buffer after all.
Result<std::size_t> send_file(int fd, int file, off_t* offset, std::size_t count, Site site) {
  const KeepErrno keep;
  const off_t start = offset ? *offset : lseek(file, 0, SEEK_CUR);
  std::vector<char> buffer;
  Status status = allocating([&] { buffer.resize(std::min<std::size_t>(count, 64 << 10)); });
  off_t end = start;
  for (std::size_t left = count; status && left > 0; left = count - (end - start)) {
    const ssize_t got = pread(file, buffer.data(), std::min(left, buffer.size()), end);
    if (got < 0) status = Error{errno};
    if (got <= 0) break;
    const iovec piece = {buffer.data(), static_cast<std::size_t>(got)};
    const auto sent =
        send_message(fd, with_buffers({&piece, 1}), end > start ? MSG_NOSIGNAL : 0, site);
    status = sent.error();
    end += static_cast<off_t>(sent.value_or(0));
    if (sent.value_or(0) < piece.iov_len) break;
  }
  offset ? * offset = end : lseek(file, end, SEEK_SET);
  return status || end > start ? Result<std::size_t>(end - start) : status.error();
}

}  // namespace weft::hooks
