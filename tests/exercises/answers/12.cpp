// With the shipped hooks' helpers, and an early return for each read that must not wait.
#include <sys/time.h>

ssize_t read_at(Site site, int fd, void* buffer, size_t size) {
  if (!hooks_enabled() || !is_blocking(fd)) return libc().read(fd, buffer, size);
  if ((fcntl(fd, F_GETFL) & O_ACCMODE) == O_WRONLY) return fail(EBADF);
  if (size == 0) return 0;
  const timeval limit = socket_option<timeval>(fd, SO_RCVTIMEO);
  const Timeout timeout = timerisset(&limit) ? to_timeout(limit) : forever;
  const Result<std::size_t> got = retry({fd, POLLIN}, timeout, site, [&]() -> ssize_t {
    return is_ready(fd, POLLIN) ? libc().read(fd, buffer, size) : fail(EAGAIN);
  });
  if (got.timed_out()) return fail(EAGAIN);
  return count_to_c(got);
}
