// The set is made before main, a known descriptor is modified, and the threads are gathered first.
#include <deque>

const int my_set = epoll_create(1);

Status tell_epoll(int fd) {
  epoll_event event{};
  event.events = EPOLLET | EPOLLIN | EPOLLOUT;
  event.data.fd = fd;
  int result = epoll_ctl(my_set, EPOLL_CTL_ADD, fd, &event);
  if (result != 0 && errno == EEXIST) result = epoll_ctl(my_set, EPOLL_CTL_MOD, fd, &event);
  if (result != 0) return Error{errno};
  return {};
}

void Poller::wait(Nanos timeout) {
  const Nanos whole = timeout == never ? -1 : (timeout + 999999) / 1000000;
  const int limit = std::min<Nanos>(whole, INT32_MAX);
  epoll_event got[8];
  int count = epoll_wait(my_set, got, 8, limit);
  if (count < 0) return;
  for (epoll_event* each = got; count-- != 0; ++each) dispatch(each->data.fd, each->events);
}

void Poller::dispatch(int fd, std::uint32_t events) {
  const bool trouble = (events & EPOLLERR) || (events & EPOLLHUP);
  std::deque<Thread*> ready;
  for (const Watch& watch : descriptors[fd].waiters) {
    if (trouble || (events & watch.events)) ready.push_back(watch.thread);
  }
  for (Thread* thread : ready) wake(*thread, Cause::descriptor, fd);
}

Status Poller::add_watch(Watch& watch, Identity /*identity*/) {
  if (const Status told = tell_epoll(watch.fd); !told) return told;
  if (!find_descriptor(watch.fd)) descriptors.resize(watch.fd + 1);
  descriptors[watch.fd].list_of(watch).push_back(watch);
  ++watch_count;
  return {};
}
