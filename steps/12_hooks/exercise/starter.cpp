// Takes the place of read_at in src/weft/hooks/hooks.cpp. Every `read` in the program comes here.
//
//   hooks_enabled()        the running thread wants its calls to park it
//   libc().read(...)       the real read
//   is_blocking(fd)        the program has not set O_NONBLOCK on it
//   is_ready(fd, POLLIN)   a read would not block now
//   retry({fd, POLLIN}, timeout, site, call)      step 10's loop
//   BlockingCall(fd, POLLIN, site).time_left()    the socket's SO_RCVTIMEO, or `forever`
//   count_to_c(result)     a count, or -1 with errno set;  fail(code) is -1 with errno set

ssize_t read_at(Site site, int fd, void* buffer, size_t size) {
  // TODO: this stops every thread.
  return libc().read(fd, buffer, size);
}
