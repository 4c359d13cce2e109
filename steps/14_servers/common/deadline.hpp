// A Timeout measures silence: it starts again with each call. A Deadline spans many calls, so a
// peer cannot keep it away by sending a byte now and then.
#pragma once

#include <weft/weft.hpp>

using Milliseconds = std::chrono::milliseconds;

class Deadline {
 public:
  explicit Deadline(Milliseconds length) : end_(weft::Clock::now() + length) {}

  [[nodiscard]] weft::Timeout left() const { return end_ - weft::Clock::now(); }
  [[nodiscard]] bool passed() const { return left().is_zero(); }

 private:
  weft::Clock::time_point end_;
};

// File::read, with a deadline.
inline weft::Result<std::size_t> read_by(const Deadline& deadline, weft::File& file,
                                         std::span<char> buffer, weft::Site site = weft::here()) {
  const weft::Timeout left = deadline.left();
  if (left.is_zero()) return weft::Error{ETIME};
  return file.read(buffer, left, site);
}
