// The threads are gathered in a container first, which needs a header.
#include <deque>

void Poller::dispatch(int fd, std::uint32_t events) {
  Descriptor& descriptor = descriptors[fd];
  descriptor.drained = false;
  if (events & (EPOLLRDHUP | EPOLLHUP | EPOLLERR | EPOLLPRI)) descriptor.irregular = true;
  const bool trouble = (events & EPOLLERR) || (events & EPOLLHUP);
  std::deque<Thread*> ready;
  for (const Watch& watch : descriptor.waiters) {
    if (trouble || (events & watch.events)) ready.push_back(watch.thread);
  }
  for (Thread* thread : ready) wake(*thread, Cause::descriptor, fd);
}
