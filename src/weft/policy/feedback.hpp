/// @file
/// Multi-level feedback: priorities that the jobs earn. Each starts at the top level, and sinks one
/// whenever it has used that level's allowance, in one turn or in many. So short jobs, and those
/// that mostly wait, stay ahead. Now and then a boost lifts them all to the top, so none starves.
#pragma once

#include <weft/policy/policy.hpp>

namespace weft::policies {

class Feedback : public Policy {
 public:
  static constexpr int levels = 3;  // with allowances of 1, 2 and 4 slices
  static constexpr int slices_to_a_boost = 50;

  explicit Feedback(Nanos slice) : Feedback(slice, slices_to_a_boost * slice) {}
  Feedback(Nanos slice, Nanos boost_period) : slice_(slice), period_(boost_period) {}

  [[nodiscard]] const char* name() const override { return "mlfq"; }

  // A boost need not touch the jobs that wait: they are ahead of all that are ranked after it.
  Rank rank(Job& job) override {
    const Notes& notes = up_to_date(job);
    return notes.boosts * levels + notes.level;
  }

  Nanos slice(Job& job) override {
    const Notes& notes = up_to_date(job);
    const Nanos to_next_boost = period_ - (now() - start_) % period_;
    return std::min(allowance(notes) - notes.used, to_next_boost);
  }

  void ran(Job& job, Nanos time) override {
    auto& notes = job.notes<Notes>();
    notes.used += time;
    if (notes.used < allowance(notes)) return;
    notes.used = 0;
    notes.level = std::min(notes.level + 1, levels - 1);
  }

  bool preempts(Job& first, Job& running) override { return first.rank < running.rank; }

 private:
  struct Notes {
    std::int64_t boosts;  // how many it has had
    int level;            // 0 is the top
    Nanos used;           // of this level's allowance
  };

  [[nodiscard]] Nanos allowance(const Notes& notes) const { return slice_ << notes.level; }

  Notes& up_to_date(Job& job) const {
    auto& notes = job.notes<Notes>();
    const std::int64_t boosts = (now() - start_) / period_;
    if (notes.boosts != boosts) notes = {boosts, 0, 0};
    return notes;
  }

  Nanos slice_, period_, start_ = now();
};

}  // namespace weft::policies
