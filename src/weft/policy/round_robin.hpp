/// @file
/// Round robin: first come, first served, but for one slice at a time. A short job no longer waits
/// for a long one to end. The price is that jobs of equal length all end late.
#pragma once

#include <weft/policy/policy.hpp>

namespace weft::policies {

class RoundRobin : public Policy {
 public:
  explicit RoundRobin(Nanos slice) : slice_(slice) {}

  [[nodiscard]] const char* name() const override { return slice_ == never ? "fifo" : "rr"; }

  // All ranks are equal, so each job goes to the back.
  Rank rank(Job& /*job*/) override { return 0; }

  Nanos slice(Job& /*job*/) override { return slice_; }

 private:
  Nanos slice_;
};

}  // namespace weft::policies
