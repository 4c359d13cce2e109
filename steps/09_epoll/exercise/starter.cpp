// Takes the place of Poller::dispatch in src/weft/poll/poller.cpp. The idle thread calls it once for
// each descriptor that epoll reports. `events` has bits such as EPOLLIN and EPOLLOUT.
//
// `descriptor.waiters` is a list of Watch, oldest first. A Watch has a `thread`, and the `events`
// that it asked for. A woken thread takes its own Watch out of the list.

void Poller::dispatch(int fd, std::uint32_t events) {
  Descriptor& descriptor = descriptors[fd];
  // For step 10, which uses these two to save a system call.
  descriptor.drained = false;
  if (events & (EPOLLRDHUP | EPOLLHUP | EPOLLERR | EPOLLPRI)) descriptor.irregular = true;

  // TODO: wake(thread, Cause::descriptor, fd) for each waiter that these events concern.
}
