/// @file
/// Random: every runnable job is as likely as any other to run next. It shakes out programs that
/// count on an order which nobody promised them. The same seed gives the same choices.
#pragma once

#include <random>

#include <weft/policy/round_robin.hpp>

namespace weft::policies {

class Random : public RoundRobin {
 public:
  Random(Nanos slice, std::uint64_t seed) : RoundRobin(slice), dice_(seed) {}

  [[nodiscard]] const char* name() const override { return "random"; }

  // A race. Each job's finishing time is drawn as the wait for an atom to decay is. An atom does
  // not age, so however long a job has waited, it is level with one that has only just joined.
  Rank rank(Job& /*job*/) override { return race_time_ + time_to_decay(); }

  Nanos slice(Job& job) override {
    race_time_ = job.rank;
    return RoundRobin::slice(job);
  }

 private:
  // An exponential time with a mean of 2^24, by von Neumann's method, which needs no logarithm and
  // so is the same on every machine: a throw stands if it begins a falling run of odd length.
  Rank time_to_decay() {
    for (Rank whole = 0;; ++whole) {
      const std::uint64_t fraction = dice_();
      bool is_odd = true;
      for (std::uint64_t last = fraction, next = dice_(); next < last; next = dice_()) {
        last = next;
        is_odd = !is_odd;
      }
      if (is_odd) return whole << 24 | static_cast<Rank>(fraction >> 40);
    }
  }

  std::mt19937_64 dice_;
  Rank race_time_ = 0;
};

}  // namespace weft::policies
