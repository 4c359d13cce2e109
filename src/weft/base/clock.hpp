/// @file
/// The clock, real or virtual. With WEFT_CLOCK=virtual, time starts at zero and moves only when
/// the idle thread moves it, so sleeps take no real time and a run repeats exactly.
#pragma once

#include <chrono>
#include <cstdint>
#include <ctime>

namespace weft {

/// Inside the kernel, times and lengths of time are plain nanoseconds.
using Nanos = std::int64_t;
inline constexpr Nanos never = INT64_MAX;
inline constexpr Nanos one_second = 1'000'000'000;

extern constinit thread_local Nanos virtual_time;

/// Reads WEFT_CLOCK.
bool virtual_clock_requested();

inline bool clock_is_virtual() {
  static const bool is_virtual = virtual_clock_requested();
  return is_virtual;
}

inline Nanos read_clock(clockid_t clock) {
  timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec * one_second + time.tv_nsec;
}

/// The time now. It never steps back, whatever happens to the wall clock.
inline Nanos now() { return clock_is_virtual() ? virtual_time : read_clock(CLOCK_MONOTONIC); }

/// The real time as of the OS's last tick, a few milliseconds ago at most. It is far cheaper.
inline Nanos coarse_now() { return read_clock(CLOCK_MONOTONIC_COARSE); }

/// now(), as a std::chrono clock.
struct Clock {
  using duration = std::chrono::nanoseconds;
  using rep = duration::rep;
  using period = duration::period;
  using time_point = std::chrono::time_point<Clock>;
  static constexpr bool is_steady = true;
  static time_point now() { return time_point(duration(weft::now())); }  ///< It never steps back.
};

}  // namespace weft
