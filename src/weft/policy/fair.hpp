/// @file
/// Fair share: the job that has had least runs next. What it has had is its virtual run time, which
/// grows more slowly for an urgent job. So priority sets a job's share, and nobody starves.
#pragma once

#include <weft/policy/round_robin.hpp>

namespace weft::policies {

class Fair : public RoundRobin {
 public:
  using RoundRobin::RoundRobin;

  [[nodiscard]] const char* name() const override { return "fair"; }

  // A job that is new, or has slept, starts level with the others. If it could save up its share,
  // it would then keep the processor until it had caught up.
  Rank rank(Job& job) override {
    Nanos& virtual_time = job.notes<Nanos>();
    return virtual_time = std::max(virtual_time, least_);
  }

  Nanos slice(Job& job) override {
    least_ = std::max(least_, job.notes<Nanos>());
    return RoundRobin::slice(job);
  }

  void ran(Job& job, Nanos time) override { job.notes<Nanos>() += time * usual / weight(job); }

 private:
  static constexpr std::int64_t usual = 1024;

  // Each step of priority is worth a quarter more, as each step of `nice` is in Linux.
  static std::int64_t weight(const Job& job) {
    std::int64_t weight = usual;
    for (int step = std::min(job.priority, 20); step > 0; --step) weight = weight * 5 / 4;
    for (int step = std::max(job.priority, -20); step < 0; ++step) weight = weight * 4 / 5;
    return weight;
  }

  Nanos least_ = 0;  // the virtual run time of the job that was chosen last
};

}  // namespace weft::policies
