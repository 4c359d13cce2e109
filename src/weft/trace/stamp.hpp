/// @file
/// Timestamps for events, at less than half the price of asking the clock each time.
#pragma once

#include <algorithm>
#include <cstdint>

#include <weft/base/clock.hpp>

#pragma GCC visibility push(hidden)  // not part of the API
namespace weft::trace {

/// Asks the real clock every 100 microseconds, and counts processor ticks in between.
class Stamper {
 public:
  /// Brings `previous` up to now, or returns false if that would mean asking the clock.
  bool try_stamp() {
    const std::uint64_t ticks = read_ticks() - latest_.ticks;
    if (ticks >= trusted_ticks_) return false;
    previous_ = std::max(previous_, latest_.time + static_cast<Nanos>(ticks * tick_length_ >> 16));
    return true;
  }

  void stamp() {
    if (!try_stamp()) previous_ = std::max(previous_, ask_clock());
  }

  [[nodiscard]] Nanos previous() const { return previous_; }

 private:
  struct Reading {
    std::uint64_t ticks = 0;
    Nanos time = 0;
  };

  static std::uint64_t read_ticks() {
#ifdef __aarch64__
    std::uint64_t ticks = 0;
    asm volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    return __builtin_ia32_rdtsc();
#endif
  }

  [[gnu::noinline]] Nanos ask_clock() {
    if (clock_is_virtual()) return virtual_time;
    latest_ = {read_ticks(), now()};
    const auto elapsed = static_cast<std::uint64_t>(latest_.time - first_.time);
    if (first_.time == 0 || latest_.ticks <= first_.ticks || elapsed > 60 * one_second) {
      first_ = latest_;  // start measuring the tick's length afresh
    } else if (elapsed > 1'000'000) {
      tick_length_ = std::max<std::uint64_t>(1, (elapsed << 16) / (latest_.ticks - first_.ticks));
      trusted_ticks_ = (std::uint64_t{100'000} << 16) / tick_length_;
    }
    return latest_.time;
  }

  Reading first_, latest_;
  std::uint64_t tick_length_ = 0;  // in 65,536ths of a nanosecond
  std::uint64_t trusted_ticks_ = 0;
  Nanos previous_ = 0;
};

}  // namespace weft::trace
#pragma GCC visibility pop
