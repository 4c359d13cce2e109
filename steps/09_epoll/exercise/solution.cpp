#include <climits>

int epoll_fd = -1;

Status tell_epoll(int fd) {
  if (epoll_fd < 0) epoll_fd = epoll_create1(EPOLL_CLOEXEC);
  if (epoll_fd < 0) return Error{errno};
  epoll_event event = {.events = EPOLLIN | EPOLLOUT | EPOLLET, .data = {.fd = fd}};
  // Only epoll knows whether this number still means the file that it was given before.
  if (epoll_ctl(epoll_fd, EPOLL_CTL_ADD, fd, &event) == 0 || errno == EEXIST) return {};
  return Error{errno};
}

// Rounded up, or the idle thread would spin through the last millisecond of every sleep.
int to_milliseconds(Nanos timeout) {
  if (timeout == never) return -1;
  return static_cast<int>(std::min<Nanos>((timeout + 999'999) / 1'000'000, INT_MAX));
}

void Poller::wait(Nanos timeout) {
  epoll_event reports[64];  // epoll keeps any others for the next call
  trace::poll_begin(true, timeout);
  const int count = epoll_wait(epoll_fd, reports, 64, to_milliseconds(timeout));
  trace::poll_end(true, std::max(count, 0));
  for (int i = 0; i < count; ++i) dispatch(reports[i].data.fd, reports[i].events);
}

void Poller::dispatch(int fd, std::uint32_t events) {
  for (const Watch& watch : descriptors[fd].waiters) {
    if (events & (watch.events | EPOLLERR | EPOLLHUP)) wake(*watch.thread, Cause::descriptor, fd);
  }
}

// Given: the "register" of wait_for_descriptors.
Status Poller::add_watch(Watch& watch, Identity /*identity*/) {
  if (const Status told = tell_epoll(watch.fd); !told) return told;
  if (!find_descriptor(watch.fd)) descriptors.resize(watch.fd + 1);
  descriptors[watch.fd].list_of(watch).push_back(watch);
  ++watch_count;
  return {};
}
