/// @file
/// The one loop behind every blocking-style call: try it, and if it would block, park until the
/// descriptor changes and try again.
#pragma once

#include <sys/types.h>

#include <optional>

#include <weft/poll/poller.hpp>

namespace weft {

/// What a call waits for when it would block.
struct Readiness {
  int fd;
  short events;  ///< POLLIN or POLLOUT.
  Identity identity = unknown_identity;
};

/// Repeats `call`, a system call that does not block, until it gives something other than EAGAIN.
/// Signals are not the caller's concern, and do not end it.
template <class Call>
[[gnu::always_inline]] inline Result<std::size_t> retry(Readiness readiness, Timeout timeout,
                                                        Site site, Call call) {
  const KeepErrno keep;
  const pollfd wanted = {readiness.fd, readiness.events, 0};
  std::optional<Nanos> deadline;  // the clock is read only if the call has to wait
  for (;;) {
    const ssize_t result = call();
    if (result >= 0) return static_cast<std::size_t>(result);
    if (errno == EINTR) continue;
    if (errno != EAGAIN) return Error{errno};
    if (!deadline) deadline = timeout.deadline();
    const Status woken = wait_for_descriptors({&wanted, 1}, readiness.identity, *deadline, site);
    if (!woken) return woken.error();
  }
}

}  // namespace weft
