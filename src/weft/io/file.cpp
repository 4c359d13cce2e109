#include <weft/io/file.hpp>

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <climits>

#include <weft/io/poll.hpp>

namespace weft {
namespace {

// Moves past `count` bytes, and past any empty buffers after them.
void skip_bytes(std::span<iovec>& rest, std::size_t count) {
  for (; !rest.empty(); rest = rest.subspan(1)) {
    const std::size_t used = std::min(count, rest[0].iov_len);
    rest[0] = {static_cast<char*>(rest[0].iov_base) + used, rest[0].iov_len - used};
    count -= used;
    if (rest[0].iov_len > 0) return;
  }
}

// As many buffers as one system call takes.
std::span<iovec> one_call_of(std::span<iovec> buffers) {
  return buffers.first(std::min<std::size_t>(buffers.size(), IOV_MAX));
}

}  // namespace

Result<File> File::adopt(int fd) {
  const KeepErrno keep;
  int value = 1;
  socklen_t size = sizeof value;
  if (ioctl(fd, FIONBIO, &value) != 0) return Error{errno};
  if (getsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &value, &size) == 0) return File(fd, Kind::tcp);
  return File(fd, errno == ENOTSOCK ? Kind::other : Kind::socket);
}

// Flattened, like write, because each return after a system call is mispredicted.
[[gnu::flatten]] Result<std::size_t> File::read(std::span<char> buffer, Timeout timeout,
                                                Site site) {
  const auto attempt = [&] {
    // recv is the shorter way through the OS. But with no room it would throw a datagram away.
    const bool by_recv = kind_ != Kind::other && !buffer.empty();
    return by_recv ? recv(fd_, buffer.data(), buffer.size(), MSG_DONTWAIT)
                   : ::read(fd_, buffer.data(), buffer.size());
  };
  // If the socket is known to be empty, wait first. Not if the wait would fail at once, though:
  // bytes may have come since epoll last looked, and they count.
  if (is_drained(fd_, identity_) && !timeout.is_zero() && !buffer.empty() &&
      !this_thread().interrupted) {
    const pollfd wanted = {fd_, POLLIN, 0};
    const Status woken = wait_for_descriptors({&wanted, 1}, identity_, timeout.deadline(), site);
    if (!woken) return woken.error();
  }
  const Result<std::size_t> got = when_ready(POLLIN, timeout, site, attempt);
  if (got && kind_ == Kind::tcp) note_drained(fd_, identity_, *got > 0 && *got < buffer.size());
  return got;
}

Result<std::size_t> File::read(std::span<const iovec> buffers, Timeout timeout, Site site) {
  if (buffers.size() == 1) {
    return read(std::span(static_cast<char*>(buffers[0].iov_base), buffers[0].iov_len), timeout,
                site);
  }
  return when_ready(POLLIN, timeout, site,
                    [&] { return readv(fd_, buffers.data(), static_cast<int>(buffers.size())); });
}

Status File::read_all(std::span<iovec>& rest, Timeout timeout, Site site) {
  for (skip_bytes(rest, 0); !rest.empty();) {
    const Result<std::size_t> got = read(one_call_of(rest), timeout, site);
    if (!got) return got.error();
    if (*got == 0) break;
    skip_bytes(rest, *got);
  }
  return {};
}

Result<std::size_t> File::read_fully(std::span<char> buffer, Timeout timeout, Site site) {
  iovec whole = {buffer.data(), buffer.size()};
  std::span rest(&whole, 1);
  if (const Status filled = read_all(rest, timeout, site); !filled) return filled.error();
  return buffer.size() - whole.iov_len;
}

// A socket whose peer has gone gives EPIPE here, not a SIGPIPE that would kill every thread.
Result<std::size_t> File::write_some(std::span<iovec> buffers, Timeout timeout, Site site) {
  return when_ready(POLLOUT, timeout, site, [&] {
    constexpr int flags = MSG_NOSIGNAL | MSG_DONTWAIT;
    if (kind_ == Kind::other) return writev(fd_, buffers.data(), static_cast<int>(buffers.size()));
    if (buffers.size() == 1) return send(fd_, buffers[0].iov_base, buffers[0].iov_len, flags);
    msghdr message = {};
    message.msg_iov = buffers.data();
    message.msg_iovlen = buffers.size();
    return sendmsg(fd_, &message, flags);
  });
}

Status File::write_all(std::span<iovec>& rest, Timeout timeout, Site site) {
  while (!rest.empty()) {
    const Result<std::size_t> sent = write_some(one_call_of(rest), timeout, site);
    if (!sent) return sent.error();
    skip_bytes(rest, *sent);
  }
  return {};
}

[[gnu::flatten]] Status File::write(std::string_view bytes, Timeout timeout, Site site) {
  iovec whole = {const_cast<char*>(bytes.data()), bytes.size()};
  std::span rest(&whole, 1);
  return write_all(rest, timeout, site);
}

Status File::wait_until_ready(short events, Timeout timeout, Site site) {
  if (fd_ < 0) return Error{EBADF};
  pollfd wanted = {fd_, events, 0};
  const Result<int> ready = poll({&wanted, 1}, timeout, site, identity_);
  if (!ready) return ready.error();
  if (*ready == 0) return Error{ETIME};
  return wanted.revents & POLLNVAL ? Error{EBADF} : Status{};
}

int File::release() {
  const KeepErrno keep;
  forget_descriptor(fd_);
  return std::exchange(fd_, -1);
}

Status File::close() {
  if (fd_ < 0) return {};
  // Linux frees the descriptor even if a signal interrupts the call.
  return ::close(release()) == 0 || errno == EINTR ? Status{} : Error{errno};
}

Result<Pipe> make_pipe() {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return Error{errno};
  return Pipe{File::adopt(ends[0]).value(), File::adopt(ends[1]).value()};
}

}  // namespace weft
