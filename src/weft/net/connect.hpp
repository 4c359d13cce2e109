/// @file
/// connect(2) is the one call that goes on by itself after it has said "not yet".
#pragma once

#include <weft/io/retry.hpp>

namespace weft {

/// connect(2) through the retry loop. `attempt` makes the system call, without blocking.
template <class Call>
Status retry_connect(Readiness readiness, Timeout timeout, Site site, Call attempt) {
  bool started = false;
  bool queue_full = false;
  // Asking again is how Linux reports progress: EALREADY until it has succeeded or failed.
  const Result<std::size_t> done = retry(readiness, timeout, site, [&] {
    if (attempt() == 0 || (started && errno == EISCONN)) return 0;
    queue_full = errno == EAGAIN;  // a Unix socket's; no event will say when there is room
    if (queue_full) return 0;
    started = true;
    if (errno == EINPROGRESS || errno == EALREADY) errno = EAGAIN;
    if (errno == EAGAIN) trace::connecting = readiness.fd;
    return -1;
  });
  trace::connecting = -1;
  return queue_full ? Error{EAGAIN} : done.error();
}

}  // namespace weft
