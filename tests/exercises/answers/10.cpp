// The clock is read at the start, the call is the loop's condition, and timeouts are counted.
template <class Call>
Result<std::size_t> retry(Readiness readiness, Timeout timeout, Site site, Call call) {
  const KeepErrno keep;
  if (const Status open = give_way(readiness, site); !open) return open.error();
  const Nanos deadline = timeout.deadline();
  int timeouts = 0;
  ssize_t result = 0;
  while ((result = call()) < 0) {
    if (errno == EINTR) continue;
    if (errno != EAGAIN) return Error{errno};
    if (timeouts > 0) return Error{ETIME};
    const Status woken = wait_for_descriptor(readiness, deadline, site);
    if (woken.timed_out()) {
      ++timeouts;
    } else if (!woken) {
      return woken.error();
    }
  }
  return static_cast<std::size_t>(result);
}
