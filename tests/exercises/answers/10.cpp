// The clock is read at the start, and the call is the loop's condition.
template <class Call>
Result<std::size_t> retry(Readiness readiness, Timeout timeout, Site site, Call call) {
  const KeepErrno keep;
  const pollfd wanted = {readiness.fd, readiness.events, 0};
  const Nanos deadline = timeout.deadline();
  ssize_t result = 0;
  while ((result = call()) < 0) {
    if (errno == EINTR) continue;
    if (errno != EAGAIN) return Error{errno};
    const Status woken = wait_for_descriptors({&wanted, 1}, readiness.identity, deadline, site);
    if (!woken) return woken.error();
  }
  return static_cast<std::size_t>(result);
}
