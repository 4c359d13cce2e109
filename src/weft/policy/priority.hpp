/// @file
/// Strict priority: the most urgent job runs, and equals take turns. An urgent job never waits for
/// a less urgent one, unless that holds a lock. The price is that the least urgent may starve.
#pragma once

#include <weft/policy/round_robin.hpp>

namespace weft::policies {

class Priority : public RoundRobin {
 public:
  using RoundRobin::RoundRobin;

  [[nodiscard]] const char* name() const override { return "priority"; }

  // A high priority runs first, and so does a low rank.
  Rank rank(Job& job) override { return -Rank{job.priority}; }

  bool preempts(Job& first, Job& running) override { return first.priority > running.priority; }
};

}  // namespace weft::policies
