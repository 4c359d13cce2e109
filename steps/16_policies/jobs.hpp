// Starts jobs, and prints how each has fared.
#pragma once

#include <cstdio>
#include <vector>

#include <weft/policy/work.hpp>
#include <weft/sync/condition.hpp>
#include <weft/task/launch.hpp>

#include "shortest.hpp"

using std::chrono::milliseconds;

inline void compute(milliseconds length) { weft::work(length); }

struct Plan {
  const char* name;
  milliseconds arrival;
  milliseconds length;  // of all its work
  int priority = 0;
  void (*body)(milliseconds length) = compute;
};

inline double ms_since(weft::Clock::time_point time) {
  return std::chrono::duration<double, std::milli>(weft::Clock::now() - time).count();
}

// Returns the job's turnaround time.
inline double run_job(const Plan& plan, weft::Clock::time_point arrival) {
  weft::sleep_until(arrival);
  const double response = ms_since(arrival);
  plan.body(plan.length);
  const double turnaround = ms_since(arrival);
  std::printf("%-7s %4d ms %4d ms %6.0f ms %8.0f ms\n", plan.name,
              static_cast<int>(plan.arrival.count()), static_cast<int>(plan.length.count()),
              response, turnaround);
  return turnaround;
}

inline weft::Condition all_ended;

// It waits only once. If it joined each job, it would keep coming through the run queue itself.
inline void run_jobs(const std::vector<Plan>& plans) {
  std::puts("job     arrives  length  response  turnaround");
  const weft::Clock::time_point start = weft::Clock::now();
  double total = 0;
  std::size_t ended = 0;
  for (const Plan& plan : plans) {
    weft::Thread& thread = weft::launch({.name = plan.name, .priority = plan.priority}, [&] {
      total += run_job(plan, start + plan.arrival);
      if (++ended == plans.size()) all_ended.signal();
    });
    declare(thread, plan.length);
  }
  while (ended < plans.size()) all_ended.wait();
  std::printf("mean turnaround %.0f ms\n", total / static_cast<double>(plans.size()));
}
