#include <weft/poll/epoll.hpp>

#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstring>

#include <weft/base/report.hpp>
#include <weft/timer/idle.hpp>

namespace weft {

Status Epoll::open() {
  if (!is_open()) fd_ = epoll_create1(EPOLL_CLOEXEC);
  return is_open() ? Status{} : Error{errno};
}

void Epoll::close() {
  if (is_open()) ::close(std::exchange(fd_, -1));
}

Result<bool> Epoll::watch(int fd, std::uint32_t events, bool known) const {
  epoll_event event = {.events = events | EPOLLET, .data = {.u64 = static_cast<unsigned>(fd)}};
  if (epoll_ctl(fd_, known ? EPOLL_CTL_MOD : EPOLL_CTL_ADD, fd, &event) == 0) return known;
  if (errno != (known ? ENOENT : EEXIST)) return Error{errno};
  if (epoll_ctl(fd_, known ? EPOLL_CTL_ADD : EPOLL_CTL_MOD, fd, &event) == 0) return !known;
  return Error{errno};
}

void Epoll::unwatch(int fd) const { epoll_ctl(fd_, EPOLL_CTL_DEL, fd, nullptr); }

std::span<const epoll_event> Epoll::wait(Nanos timeout) {
  const int most = static_cast<int>(ready_.size());
  timespec storage{};
  // A time limit costs the OS more than a look, and a busy server seldom needs it. So look first.
  long count = epoll_wait(fd_, ready_.data(), most, timeout == never ? -1 : 0);
  const bool must_wait = count == 0 && timeout != 0;
  if (must_wait && has_pwait2) {  // epoll_wait counts in milliseconds, too coarse for short sleeps
    count = syscall(SYS_epoll_pwait2, fd_, ready_.data(), most, as_timespec(timeout, storage),
                    nullptr, 0);
    if (count < 0 && (errno == ENOSYS || errno == EPERM)) has_pwait2 = false;
  }
  if (must_wait && !has_pwait2) {  // before Linux 5.11, or in a container that forbids it
    pollfd self = {fd_, POLLIN, 0};
    if (ppoll(&self, 1, as_timespec(timeout, storage), nullptr) > 0) return wait(0);
    count = 0;
  }
  if (count < 0 && errno != EINTR) {
    panic("epoll failed: %s (did the program close descriptor %d?)", std::strerror(errno), fd_);
  }
  return {ready_.data(), static_cast<std::size_t>(std::max(count, 0L))};
}

}  // namespace weft
