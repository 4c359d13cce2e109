// False if the real read would return at once, even with nothing to read.
bool may_block(int fd, size_t size) {
  const int flags = fcntl(fd, F_GETFL);
  return size > 0 && flags >= 0 && !(flags & O_NONBLOCK) && (flags & O_ACCMODE) != O_WRONLY;
}

Timeout patience_of(int fd) {
  timeval limit = {};  // stays zero if `fd` is no socket
  socklen_t size = sizeof limit;
  getsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, &size);
  return limit.tv_sec == 0 && limit.tv_usec == 0 ? forever : to_timeout(limit);
}

ssize_t read_at(Site site, int fd, void* buffer, size_t size) {
  if (!hooks_enabled() || !may_block(fd, size)) return libc().read(fd, buffer, size);
  const Result<std::size_t> got = retry({fd, POLLIN}, patience_of(fd), site, [&]() -> ssize_t {
    return is_ready(fd, POLLIN) ? libc().read(fd, buffer, size) : fail(EAGAIN);
  });
  return got.timed_out() ? fail(EAGAIN) : count_to_c(got);
}
