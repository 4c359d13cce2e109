/// @file
/// How long a call may wait.
#pragma once

#include <algorithm>
#include <chrono>

#include <weft/base/clock.hpp>

namespace weft {

/// Any std::chrono duration, or `forever`. Negative ones count as zero, and huge ones as a century.
class Timeout {
 public:
  constexpr Timeout() = default;

  template <class Rep, class Period>
  constexpr Timeout(std::chrono::duration<Rep, Period> length) {
    namespace chrono = std::chrono;
    // Compared in the caller's own unit, since converting a huge count would overflow.
    constexpr auto most =
        chrono::duration_cast<chrono::duration<std::common_type_t<Rep, Nanos>, Period>>(century);
    if (length >= most) {
      length_ = century.count();
    } else {
      length_ = length > length.zero() ? chrono::ceil<chrono::nanoseconds>(length).count() : 0;
    }
  }

  [[nodiscard]] constexpr bool is_zero() const { return length_ == 0; }

  [[nodiscard]] constexpr Nanos length() const { return length_; }

  /// Counted from a fresh look at the clock, so that a wait never ends early.
  [[nodiscard]] Nanos deadline() const {
    return length_ == never ? never : std::min(now(), never - 1 - length_) + length_;
  }

 private:
  static constexpr std::chrono::nanoseconds century = std::chrono::years(100);
  Nanos length_ = never;
};

inline constexpr Timeout forever;  ///< No limit: the default of every call that waits.

constexpr bool is_endless(Timeout timeout) { return timeout.length() == never; }
constexpr bool is_endless(Nanos deadline) { return deadline == never; }

}  // namespace weft
