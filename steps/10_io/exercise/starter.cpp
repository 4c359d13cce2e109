// Takes the place of retry in src/weft/io/retry.hpp.
//
// `call()` is a system call that never blocks: it returns a count, or -1 and sets errno. To park
// until the descriptor changes, with a deadline from `timeout.deadline()`:
//
//   const Status woken = wait_for_descriptors({&wanted, 1}, readiness.identity, deadline, site);
//
// Return a count as a std::size_t, and a failure as Error{code} or woken.error().

template <class Call>
inline Result<std::size_t> retry(Readiness readiness, Timeout timeout, Site site, Call call) {
  const KeepErrno keep;  // puts errno back on the way out
  const pollfd wanted = {readiness.fd, readiness.events, 0};

  // TODO: this gives up where it should wait.
  const ssize_t result = call();
  if (result < 0) return Error{errno};
  return static_cast<std::size_t>(result);
}
