#include <algorithm>
#include <bit>

#include "checks.cpp"  // NOLINT(bugprone-suspicious-include): these checks extend those

namespace grading {
namespace {

using check::draw;

Nanos left_by_the_rules(Nanos declaration, Nanos run_time) {
  const Nanos first = declaration ? declaration : 10 * ms;
  return (first << std::bit_width(static_cast<std::uint64_t>(run_time / first))) - run_time;
}

// A millisecond at a time. Of equals, the first in `line` runs. A job goes to the back of that when
// it arrives, and when its estimate doubles.
std::string schedule_by_the_rules(const std::vector<Plan>& plans) {
  std::string letters;
  std::vector<int> line;
  const auto had = [&](int job) { return std::ranges::count(letters, 'A' + job); };
  const auto left = [&](int job) {
    return left_by_the_rules(plans[job].declares * ms, had(job) * ms);
  };
  int doubled = -1;
  for (int time = 0; time < 500; ++time) {
    for (int job = 0; job < std::ssize(plans); ++job) {
      if (plans[job].arrival == time) line.push_back(job);
    }
    if (doubled >= 0) line.push_back(std::exchange(doubled, -1));
    if (line.empty()) continue;
    const int job = *std::ranges::min_element(line, {}, left);
    const bool uses_it_up = left(job) == ms;
    letters += static_cast<char>('A' + job);
    const bool ends = had(job) == plans[job].needs;
    if (ends || uses_it_up) std::erase(line, job);
    if (uses_it_up && !ends) doubled = job;
  }
  return letters;
}

}  // namespace

CHECK("any job has the right amount left, however often that is asked") {
  check::rule(
      "what is left follows from the declaration and the run time, and asking changes nothing");
  for (int round = 0; round < 40; ++round) {
    const Nanos declaration = draw(0, 4) == 0 ? 0 : draw(1, 30 * ms);
    Job& job = new_job(declaration, {draw(1, 20 * ms), draw(1, 200 * ms)}, draw(-2, 2));
    const Nanos left = left_by_the_rules(declaration, job.run_time);
    expect_left(job, left);
    expect_preempts(std::max<Nanos>(left + draw(-1, 1), 1), job, left);
    expect_left(job, left);
  }
}

CHECK("a job that waits is judged by what it has left, for however long it waits") {
  check::rule("`first` too is judged by what it has left, and waiting does not change that");
  const Nanos length = draw(20, 40) * ms;
  Job& waiting = new_job(length, {length - 5 * ms});
  const auto before = ranked(waiting);
  weft::work(milliseconds(draw(100, 900)));
  expect(ranked(waiting) == before, "a job's rank has changed although it has not run");
  check::expecting("preempts returns");
  expect(policy().preempts(waiting, new_job(10 * ms)),
         "preempts is false when `running` has 10 ms left, and `first` has 5 ms: it is %s",
         described(waiting).c_str());
}

CHECK("any jobs run in the order that the rules give") {
  check::rule("at every moment, the job with least left runs");
  for (int round = 0; round < 20; ++round) {
    std::vector<Plan> plans(5);
    for (Plan& plan : plans) plan = {draw(0, 20), draw(0, 12), draw(1, 14)};
    expect_schedule(plans, schedule_by_the_rules(plans));
  }
}

}  // namespace grading
