// Takes the place of read_at in src/weft/hooks/hooks.cpp. Every `read` in the program comes here.
// README.md has the contract.
//
//   hooks_enabled()        the running thread wants its calls to park it
//   libc().read            the real read
//   is_ready(fd, POLLIN)   a read would not block now
//   retry({fd, POLLIN}, timeout, site, call)   step 10's loop; a timeout may be `forever`
//   to_timeout(time)       a timeval as a Timeout
//   count_to_c(result)     a count, or -1 with errno set
//   fail(code)             -1, with errno set
//
// `man 2 fcntl` and `man 7 socket` say how to ask about a descriptor.

ssize_t read_at(Site site, int fd, void* buffer, size_t size) {
  // TODO: this stops every thread.
  return libc().read(fd, buffer, size);
}
