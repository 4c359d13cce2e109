// As the hints have it: poll, then read, in step 10's loop.
ssize_t read_at(Site site, int fd, void* buffer, size_t size) {
  if (!hooks_enabled() || !is_blocking(fd)) return libc().read(fd, buffer, size);
  const Timeout timeout = BlockingCall(fd, POLLIN, site).time_left();
  const Result<std::size_t> got = retry({fd, POLLIN}, timeout, site, [&]() -> ssize_t {
    return is_ready(fd, POLLIN) ? libc().read(fd, buffer, size) : fail(EAGAIN);
  });
  if (got.timed_out()) return fail(EAGAIN);
  return count_to_c(got);
}
