/// @file
/// The one loop behind every blocking-style call: try it, and if it would block, park until the
/// descriptor changes and try again.
#pragma once

#include <sys/types.h>

#include <optional>

#include <weft/io/give_way.hpp>

namespace weft {

/// For a `call` that knows, without asking the OS, that it would block.
inline int would_block() {
  errno = EAGAIN;
  return -1;
}

/// Repeats `call`, a system call that does not block, until it gives something other than EAGAIN.
/// Signals are not the caller's concern, and do not end it. ETIME means that it still gave EAGAIN
/// after the time was up.
template <class Call>
[[gnu::always_inline]] inline Result<std::size_t> retry(Readiness readiness, Timeout timeout,
                                                        Site site, Call call) {
  const KeepErrno keep;
  if (const Status open = give_way(readiness, site); !open) return open.error();
  std::optional<Nanos> deadline;  // the clock is read only if the call has to wait
  for (bool late = false;;) {
    const ssize_t result = call();
    if (result >= 0) return static_cast<std::size_t>(result);
    if (errno == EINTR) continue;
    if (errno != EAGAIN) return Error{errno};
    if (late) return Error{ETIME};
    if (!deadline) deadline = timeout.deadline();
    const Status woken = wait_for_descriptor(readiness, *deadline, site);
    late = woken.timed_out();
    if (!woken && !late) return woken.error();
  }
}

}  // namespace weft
