#include <weft/io/file.hpp>

#include <fcntl.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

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
  struct stat status = {};
  int value = 0;
  socklen_t size = sizeof value;
  if (fstat(fd, &status) != 0) return Error{errno};
  File file(fd, {status.st_mode, getsockopt(fd, SOL_TCP, TCP_NODELAY, &value, &size) == 0});
  file.borrow_flag();
  return file;
}

// True if it is non-blocking now. Asked often, since another holder, such as a child, may let go.
bool File::borrow_flag() {
  const int flags = fcntl(fd_, F_GETFL);
  if ((flags & O_NONBLOCK) || !S_ISSOCK(kind_.type) || fd_ <= 2) return flags & O_NONBLOCK;
  return kind_.clear_flag = fcntl(fd_, F_SETFL, flags | O_NONBLOCK) == 0;
}

// A TCP read that did not fill its buffer has emptied the socket. A moment later another could only
// say EAGAIN, so that system call is saved; epoll will report whatever has come since.
bool File::was_just_emptied() {
  const Moment emptied = std::exchange(emptied_, no_moment);
  return emptied == Moment{} && !is_irregular(fd_) && !this_thread().interrupted;
}

// Flattened, like write, because each return after a system call is mispredicted.
[[gnu::flatten]] Result<std::size_t> File::read(std::span<char> buffer, Timeout timeout,
                                                Site site) {
  const Result<std::size_t> got = retry({fd_, POLLIN, identity_}, timeout, site, [&]() -> ssize_t {
    const iovec whole = {buffer.data(), buffer.size()};
    // recv is the shorter way through the OS. But with no room it would throw a datagram away.
    if (!S_ISSOCK(kind_.type) || buffer.empty()) {
      return attempt_transfer(fd_, kind_.type, POLLIN, {&whole, 1});
    }
    if (was_just_emptied() && !timeout.is_zero()) return would_block();
    return recv(fd_, buffer.data(), buffer.size(), MSG_DONTWAIT);
  });
  if (got && kind_.tcp && *got > 0 && *got < buffer.size()) emptied_ = Moment{};
  return got;
}

Result<std::size_t> File::read(std::span<const iovec> buffers, Timeout timeout, Site site) {
  if (buffers.size() == 1) {
    return read(std::span(static_cast<char*>(buffers[0].iov_base), buffers[0].iov_len), timeout,
                site);
  }
  return retry({fd_, POLLIN, identity_}, timeout, site,
               [&] { return attempt_transfer(fd_, kind_.type, POLLIN, buffers); });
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
  return retry({fd_, POLLOUT, identity_}, timeout, site, [&] {
    constexpr int flags = MSG_NOSIGNAL | MSG_DONTWAIT;
    if (!S_ISSOCK(kind_.type)) return attempt_transfer(fd_, kind_.type, POLLOUT, buffers);
    if (buffers.size() == 1) return send(fd_, buffers[0].iov_base, buffers[0].iov_len, flags);
    const msghdr message = {nullptr, 0, buffers.data(), buffers.size(), nullptr, 0, 0};
    return sendmsg(fd_, &message, flags);
  });
}

Status File::write_all(std::span<iovec>& rest, Timeout timeout, Site site) {
  for (skip_bytes(rest, 0); !rest.empty();) {
    const Result<std::size_t> sent = write_some(one_call_of(rest), timeout, site);
    if (!sent) return sent.error();
    skip_bytes(rest, *sent);
    const int in_use = S_ISREG(kind_.type) && rest.empty() ? -1 : fd_;  // a log may be closed now
    if (const Status open = give_way_now({in_use, POLLOUT, identity_}, site); !open) return open;
  }
  return {};
}

[[gnu::flatten]] Status File::write(std::string_view bytes, Timeout timeout, Site site) {
  iovec whole = {const_cast<char*>(bytes.data()), bytes.size()};
  std::span rest(&whole, 1);
  if (bytes.empty()) return write_some(rest, timeout, site).error();  // an empty datagram
  return write_all(rest, timeout, site);
}

Status File::wait_until_ready(short events, Timeout timeout, Site site) {
  if (fd_ < 0) return Error{EBADF};
  const Readiness readiness = {fd_, events, identity_};
  // Others get a turn even if it is ready already, as they do in State Threads.
  const Status rested = is_ready(fd_, events) ? wait_for_descriptor(readiness, 0, site) : Status{};
  if (!rested && !rested.timed_out()) return rested;
  const Result<std::size_t> ready = retry(readiness, timeout, site, [&] {
    const int found = ready_events(fd_, events);
    return found ? found : would_block();
  });
  if (ready && !kind_.ours) borrow_flag();
  return ready && (*ready & POLLNVAL) ? Error{EBADF} : ready.error();
}

int File::release() {
  const KeepErrno keep;
  if (kind_.clear_flag) fcntl(fd_, F_SETFL, fcntl(fd_, F_GETFL) & ~O_NONBLOCK);
  forget_descriptor(fd_);
  return std::exchange(fd_, -1);
}

Status File::close() {
  if (fd_ < 0) return {};
  if (kind_.ours) kind_.clear_flag = false;  // nobody else has it
  // Linux frees the descriptor even if a signal interrupts the call.
  return ::close(release()) == 0 || errno == EINTR ? Status{} : Error{errno};
}

}  // namespace weft
