// Takes the place of read_at in src/weft/hooks/hooks.cpp. Every `read` in the program comes here.
// README.md has the contract.
//
//   hooks_enabled()        the running thread wants its calls to park it
//   libc().read            the real read
//   is_ready(fd, POLLIN)   there are bytes, a hang-up or an error: a read would not block now
//   retry({fd, POLLIN}, timeout, site, call)   step 10's loop; a timeout may be `forever`
//   result.timed_out()     it failed with ETIME
//   to_timeout(time)       a timeval as a Timeout
//   count_to_c(result)     a count, or -1 with errno set
//   fail(code)             -1, with errno set
//
// And from libc, where each gives -1 if it fails:
//
//   fcntl(fd, F_GETFL)     the flags; `flags & O_ACCMODE` is O_RDONLY, O_WRONLY or O_RDWR
//   getsockopt(fd, SOL_SOCKET, option, &value, &length)
//                          reads an option; `length` is a socklen_t that holds `sizeof value`

ssize_t read_at(Site site, int fd, void* buffer, size_t size) {
  // TODO: this stops every thread.
  return libc().read(fd, buffer, size);
}
