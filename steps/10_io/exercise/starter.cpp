// Takes the place of retry in src/weft/io/retry.hpp. README.md has the contract.
//
//   readiness               the descriptor, and POLLIN or POLLOUT; like `site`, just pass it on
//   call()                  a system call that never blocks: a count, or -1 and errno
//   timeout.deadline()      the time that is `timeout` from now, as Nanos
//   wait_for_descriptor(readiness, deadline, site)
//                           step 09's wait, for one descriptor; it gives a Status
//   status.timed_out()      it failed with ETIME; `!status` is true after any failure
//   status.error()          that failure, as an Error
//
// Return a count as a std::size_t, and a failure as an Error, such as Error{EINVAL}. A Status
// will not do, and -1 would be taken for a huge count.

template <class Call>
inline Result<std::size_t> retry(Readiness readiness, Timeout timeout, Site site, Call call) {
  const KeepErrno keep;  // its destructor puts errno back
  if (const Status open = give_way(readiness, site); !open) return open.error();

  // TODO
  return Error{ENOSYS};
}
