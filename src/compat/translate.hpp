/// @file
/// Between the kernel's ways and C's: errors through errno, and timeouts as bare numbers.
#pragma once

#include <st.h>

#include <weft/base/result.hpp>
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

/// `new`, with C's way of failing.
template <class T>
T* allocate() {
  T* made = new (std::nothrow) T;
  if (!made) errno = ENOMEM;
  return made;
}

}  // namespace weft::compat
