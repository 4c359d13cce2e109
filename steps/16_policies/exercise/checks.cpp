// First the policy is asked about jobs that stand still, and then it schedules real threads.
#include <string>
#include <vector>

#include <check.hpp>
#include <steps/16_policies/shortest.hpp>
#include <weft/policy/work.hpp>
#include <weft/task/task.hpp>

namespace grading {  // so that no name here can clash with one of the answer's
namespace {

using check::expect;
using std::chrono::milliseconds;
using weft::Nanos;
using Job = weft::Policy::Job;

constexpr Nanos ms = 1'000'000;

weft::Policy& policy() {
  static Shortest shortest;
  return shortest;
}

std::string in_ms(Nanos time) {
  char text[40];
  std::snprintf(text, sizeof text, "%.13g ms", static_cast<double>(time) / ms);
  return time == weft::never ? "weft::never" : text;
}

std::string described(const Job& job) {
  return "a job that declared " + (declared(job) ? in_ms(declared(job)) : "nothing") +
         (job.run_time ? " and has run for " + in_ms(job.run_time) : " and has not run");
}

weft::Policy::Rank ranked(Job& job) {
  check::expecting("rank returns, for %s", described(job).c_str());
  return job.rank = policy().rank(job);
}

Nanos slice_of(Job& job) {
  check::expecting("slice returns, for %s", described(job).c_str());
  return policy().slice(job);
}

// As the kernel does it: for each piece, the job is ranked, chosen, and charged.
Job& new_job(Nanos declaration, std::initializer_list<Nanos> pieces = {}, int priority = 0) {
  weft::Thread& thread = weft::launch([] {});
  if (declaration) declare(thread, std::chrono::nanoseconds(declaration));
  Job& job = *thread.attachments.get<Job>(thread, priority);
  if (pieces.size() == 0) ranked(job);
  for (const Nanos piece : pieces) {
    ranked(job);
    slice_of(job);
    job.run_time += piece;
    check::expecting("ran returns, for %s", described(job).c_str());
    policy().ran(job, piece);
  }
  return job;
}

void expect_ahead(Job& less, Nanos less_left, Job& more, Nanos more_left) {
  const auto low = ranked(less), high = ranked(more);
  expect(low < high, "%s has %s left, and %s has %s, but %s", described(less).c_str(),
         in_ms(less_left).c_str(), described(more).c_str(), in_ms(more_left).c_str(),
         low == high ? "rank makes them equal" : "rank is lower for the second, which runs first");
}

// Its rank must be that of a new job that declares as much. Such ranks are checked first.
void expect_rank(Job& job, Nanos left) {
  const auto given = ranked(job), right = ranked(new_job(left));
  expect(given == right, "%s has %s left, but rank puts it %s a new job that declares that much",
         described(job).c_str(), in_ms(left).c_str(), given < right ? "ahead of" : "behind");
  expect_ahead(job, left, new_job(left + ms), left + ms);
}

void expect_slice(Job& job, Nanos left) {
  ranked(job);
  const Nanos slice = slice_of(job);
  expect(slice == left, "%s has %s left, but slice gives it %s%s", described(job).c_str(),
         in_ms(left).c_str(), in_ms(slice).c_str(),
         slice > left ? ": the job will use up its estimate, and the slice will go on" : "");
}

void expect_left(Job& job, Nanos left) {
  expect_rank(job, left);
  expect_slice(job, left);
}

// The running job is not ranked again first, since the kernel does not do that.
void expect_preempts(Nanos first_left, Job& running, Nanos left) {
  Job& first = new_job(first_left);
  check::expecting("preempts returns");
  const bool says = policy().preempts(first, running);
  expect(says == (first_left < left),
         "preempts is %s when `first` has %s left, and `running` has %s: it is %s",
         says ? "true" : "false", in_ms(first_left).c_str(), in_ms(left).c_str(),
         described(running).c_str());
}

struct Plan {
  int arrival, declares, needs;  // in ms
};

// The jobs are called A, B, C... The result has a letter for each millisecond of their work.
std::string schedule_of(const std::vector<Plan>& plans) {
  check::expecting("every job runs to its end");
  weft::set_policy(std::make_unique<Shortest>()).check();
  const weft::Clock::time_point start = weft::Clock::now();
  std::string letters;
  std::vector<weft::Task<>> tasks;
  for (const Plan& plan : plans) {
    const char letter = static_cast<char>('A' + tasks.size());
    tasks.push_back(weft::spawn([&letters, plan, letter, start] {
      weft::sleep_until(start + milliseconds(plan.arrival));
      for (int done = 0; done < plan.needs; ++done) {
        weft::work(milliseconds(1));
        letters += letter;
      }
    }));
    if (plan.declares) declare(tasks.back().thread(), milliseconds(plan.declares));
  }
  tasks.clear();  // which joins them
  return letters;
}

void expect_schedule(const std::vector<Plan>& plans, const std::string& right) {
  std::string jobs;
  char letter = 'A';
  for (const Plan& plan : plans) {
    jobs += letter++ + (" arrives at " + std::to_string(plan.arrival)) + ", declares " +
            (plan.declares ? std::to_string(plan.declares) : "nothing") + " and needs " +
            std::to_string(plan.needs) + ". ";
  }
  const std::string letters = schedule_of(plans);
  expect(letters == right, "%sWith a letter for each ms, they ran as %s instead of %s",
         jobs.c_str(), letters.c_str(), right.c_str());
}

}  // namespace

CHECK("of two new jobs, the one that declares less is ahead") {
  check::rule("the lowest rank runs first, and that must be the job with least left");
  expect_ahead(new_job(5 * ms), 5 * ms, new_job(20 * ms), 20 * ms);
  check::rule("a job's first estimate is just what it declared, however little or much that is");
  for (Nanos length = ms; length < 50 * ms; length += ms) {  // the later checks measure by these
    expect_ahead(new_job(length), length, new_job(length + ms), length + ms);
  }
  check::rule("jobs with as much left have equal ranks");
  expect(ranked(new_job(5 * ms)) == ranked(new_job(5 * ms)),
         "two new jobs that both declare 5 ms get different ranks");
}

CHECK("what a job has had is taken off") {
  check::rule("what a job has left is its estimate less its run time");
  expect_rank(new_job(20 * ms, {17 * ms}), 3 * ms);
  check::rule("a job's time comes in many pieces, and they all count");
  expect_rank(new_job(20 * ms, {4 * ms, 6 * ms, 7 * ms}), 3 * ms);
}

CHECK("each job has its own estimate, and nothing else counts") {
  check::rule("a job's rank depends only on its own declaration and its own run time");
  Job& one = new_job(20 * ms, {5 * ms});
  Job& other = new_job(9 * ms, {2 * ms});
  expect_rank(one, 15 * ms);
  expect_rank(other, 7 * ms);
  expect(ranked(new_job(8 * ms, {}, 3)) == ranked(new_job(8 * ms)),
         "two new jobs that differ only in priority get different ranks");
}

CHECK("a slice is what the job has left") {
  check::rule("a slice ends just as the run time reaches the estimate");
  expect_slice(new_job(20 * ms), 20 * ms);
  expect_slice(new_job(20 * ms, {17 * ms}), 3 * ms);
}

CHECK("a job with less left takes over, and no other") {
  check::rule("`first` takes over only if it has strictly less left, and then it must");
  expect_preempts(5 * ms, new_job(20 * ms), 20 * ms);
  expect_preempts(30 * ms, new_job(20 * ms), 20 * ms);
  expect_preempts(20 * ms, new_job(20 * ms), 20 * ms);
}

CHECK("the running job is judged by what it has left now") {
  check::rule("the running job has had time since it was last ranked, and that counts");
  for (const Nanos left : {2 * ms, 5 * ms, 3 * ms}) {
    expect_preempts(left, new_job(20 * ms, {17 * ms}), 3 * ms);
  }
}

CHECK("a job that declares nothing has an estimate of 10 ms") {
  check::rule("`declared` gives 0 for such a job, and its estimate begins at 10 ms");
  expect_left(new_job(0), 10 * ms);
  expect_left(new_job(0, {4 * ms}), 6 * ms);
  expect_preempts(7 * ms, new_job(0), 10 * ms);
}

CHECK("an estimate that is passed doubles") {
  check::rule("the estimate doubles, and all of the run time is still taken off it");
  Job& job = new_job(3 * ms, {4 * ms});
  expect_left(job, 2 * ms);
  expect_preempts(1 * ms, job, 2 * ms);
  expect_left(new_job(0, {13 * ms}), 7 * ms);
}

CHECK("an estimate doubles as soon as it is reached") {
  check::rule("no job has nothing left: the estimate doubles when the run time equals it");
  expect_left(new_job(3 * ms, {3 * ms}), 3 * ms);
}

CHECK("an estimate doubles again and again") {
  check::rule("each time, it is the latest estimate that doubles: 3, 6, 12, 24");
  expect_left(new_job(3 * ms, {3 * ms, 3 * ms, 1 * ms}), 5 * ms);
  expect_left(new_job(3 * ms, {3 * ms, 3 * ms, 6 * ms}), 12 * ms);
}

CHECK("one long piece can pass several estimates") {
  check::rule("the estimate doubles as often as it takes to pass the run time");
  expect_left(new_job(3 * ms, {50 * ms}), 46 * ms);
}

CHECK("the running job's estimate doubles without its being ranked") {
  check::rule("`running` may have passed its estimate since it was last ranked, and that counts");
  expect_preempts(1 * ms, new_job(3 * ms, {4 * ms}), 2 * ms);
  expect_preempts(45 * ms, new_job(3 * ms, {50 * ms}), 46 * ms);
}

CHECK("times are exact, and may be long") {
  constexpr Nanos hour = 3'600'000 * ms;
  check::rule("a time is a 64-bit count of nanoseconds, and every one of them counts");
  expect_ahead(new_job(5 * ms), 5 * ms, new_job(5 * ms + 1), 5 * ms + 1);
  expect_slice(new_job(5 * ms + 1), 5 * ms + 1);
  expect_left(new_job(1), 1);
  expect_left(new_job(1, {hour}), (Nanos{1} << 42) - hour);
  expect_ahead(new_job(2000 * ms), 2000 * ms, new_job(3000 * ms), 3000 * ms);
  expect_ahead(new_job(hour), hour, new_job(hour + 1), hour + 1);
  expect_left(new_job(hour, {hour + 1}), hour - 1);
  expect_preempts(hour - 1, new_job(hour), hour);
}

CHECK("on the real scheduler, short jobs get past a long one") {
  check::rule("at every moment, the job with least left runs");
  expect_schedule({{0, 9, 9}, {1, 4, 4}, {2, 1, 1}, {4, 3, 3}}, "ABCBBBDDDAAAAAAAA");
}

CHECK("on the real scheduler, a job that declared too little is found out") {
  check::rule("the job with least left runs, and an estimate doubles whenever it is used up");
  expect_schedule({{0, 1, 12}, {0, 3, 3}, {0, 0, 2}, {0, 6, 6}}, "AAAABBBAAAADDDDDDAAAACC");
}

}  // namespace grading
