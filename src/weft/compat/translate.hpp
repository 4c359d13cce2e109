/// @file
/// Between the kernel's ways and C's: errors through errno, and timeouts as bare numbers.
#pragma once

#include <st.h>

#include <weft/base/result.hpp>
#include <weft/net/poll.hpp>
#include <weft/timer/timeout.hpp>

/// The Site of whoever called the C function that this appears in.
#define WEFT_CALLER __builtin_return_address(0)

namespace weft::compat {

inline int fail(int code) {
  errno = code;
  return -1;
}

inline int to_c(Status status) { return status ? 0 : fail(status.error().code); }

template <class T>
ssize_t count_to_c(const Result<T>& count) {
  return count ? static_cast<ssize_t>(*count) : fail(count.error().code);
}

inline Timeout from_microseconds(st_utime_t timeout) {
  if (timeout == ST_UTIME_NO_TIMEOUT) return forever;
  return std::chrono::microseconds(std::min<st_utime_t>(timeout, INT64_MAX));
}

/// weft::poll with the arguments of poll(2). With no descriptors it is a sleep, and is traced as
/// one.
inline int poll_like_c(pollfd* fds, nfds_t count, int milliseconds, Site site) {
  if (milliseconds == 0) return ::poll(fds, count, 0);
  const Timeout timeout = milliseconds < 0 ? forever : std::chrono::milliseconds(milliseconds);
  if (count == 0) return to_c(sleep_for(timeout, site));
  return static_cast<int>(count_to_c(weft::poll({fds, count}, timeout, site)));
}

/// `new`, with C's way of failing.
template <class T, class... Parts>
T* allocate(Parts&&... parts) {
  T* made = new (std::nothrow) T{std::forward<Parts>(parts)...};
  if (!made) errno = ENOMEM;
  return made;
}

}  // namespace weft::compat
