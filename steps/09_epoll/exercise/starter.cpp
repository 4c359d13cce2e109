// Takes the place of three functions in src/weft/poll/poller.cpp. README.md has the contract.
//
//   descriptors[fd].waiters               a list of Watch, oldest first
//   for (Watch& watch : list)             visits each in turn
//   watch.thread, watch.events            a Thread*, and the events that it asked for
//   wake(thread, Cause::descriptor, fd)   step 06's wake, which takes a Thread&

// Called before every wait for `fd`. Success is `{}`, and a failure is `Error{errno}`.
Status tell_epoll(int fd) {
  // TODO
  return {};
}

// The idle thread sleeps here. `timeout` is in nanoseconds, or is `never`.
void Poller::wait(Nanos timeout) {
  trace::poll_begin(true, timeout);  // these two draw the sleep in the timeline
  const int count = 0;               // TODO
  trace::poll_end(true, std::max(count, 0));
  // TODO
}

// epoll has reported `events` for `fd`.
void Poller::dispatch(int fd, std::uint32_t events) {
  // TODO
}

// Given: the "register" of wait_for_descriptors.
Status Poller::add_watch(Watch& watch, Identity /*identity*/) {
  if (const Status told = tell_epoll(watch.fd); !told) return told;
  if (!find_descriptor(watch.fd)) descriptors.resize(watch.fd + 1);
  descriptors[watch.fd].list_of(watch).push_back(watch);
  ++watch_count;
  return {};
}
