// What a program sees of policies. test_schedules.py checks their schedules.
#include <climits>
#include <thread>

#include "kernel/support/harness.hpp"

namespace policy_tests {

using namespace harness;
using namespace weft;

struct EachPolicy : testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(, EachPolicy,
                         testing::Values("fifo", "rr", "priority", "mlfq", "fair", "random"),
                         [](auto& each) { return std::string(each.param); });

TEST_P(EachPolicy, SleepersAndReadersAreWokenWhileAThreadWorks) {
  ASSERT_TRUE(set_policy(GetParam(), 1ms));
  Pipe pipe = make_pipe().value();
  char byte[1] = {};
  const Task sleeper = spawn({.priority = 1}, [] { sleep_for(20ms); });
  const Task reader = spawn({.priority = 1}, [&] { std::ignore = pipe.reader.read(byte); });
  const auto is_parked = [](const Task<>& task) { return task.thread().state == State::parked; };
  while (!is_parked(reader) || !(is_parked(sleeper) || sleeper.done())) yield();
  pipe.writer.write("x");
  while (is_parked(sleeper) || is_parked(reader)) work(1ms);
  if (GetParam() == std::string("fifo")) yield();
  while (!sleeper.done() || !reader.done()) work(1ms);
  EXPECT_EQ(byte[0], 'x');
}

TEST_P(EachPolicy, ALoopOfYieldsLetsAnEqualThatHasWorkedGoOn) {
  use_virtual_clock();
  ASSERT_TRUE(set_policy(GetParam()));
  const Task worker = spawn([] { work(35ms), sleep_for(1ms); });
  while (!worker.done()) yield();
  EXPECT_LT(time_now(), 200ms);
}

TEST_P(EachPolicy, ADeadlockIsStillReported) {
  const auto hang = [] {
    set_policy(GetParam());
    Condition never_signalled;
    spawn([&] { never_signalled.wait(); }).join();
  };
  EXPECT_DEATH(hang(), "deadlock");
}

TEST_P(EachPolicy, GivesEverythingBack) {
  const auto before = resources_at_start();
  std::thread([] {
    ASSERT_TRUE(set_policy(GetParam()));
    for (int priority : {0, 1, 2}) launch({.priority = priority - 2}, [] { yield(), yield(); });
    yield();
  }).join();
  EXPECT_EQ(resources(), before);
}

TEST_P(EachPolicy, NapsAndYieldsTakeNoVirtualTime) {
  use_virtual_clock();
  ASSERT_TRUE(set_policy(GetParam()));
  std::vector<Task<>> jobs(300);
  for (Task<>& job : jobs) job = spawn([] { sleep_for(0s), work(1ms), yield(), work(1ms); });
  jobs.clear();
  yield();
  EXPECT_EQ(time_now(), 600ms);
}

TEST(Work, UsesProcessorTime) {
  const Nanos before = read_clock(CLOCK_THREAD_CPUTIME_ID);
  interrupt(this_thread());
  work(5ms);
  EXPECT_GE(read_clock(CLOCK_THREAD_CPUTIME_ID) - before, 5'000'000);
  EXPECT_TRUE(this_thread().interrupted);
}

TEST(Priorities, DoNothingWithoutAPolicy) {
  std::string order;
  launch({.priority = -1}, [&] { order += 'a'; });
  EXPECT_EQ(priority_of(launch({.priority = 9}, [&] { order += 'b'; })), 9);
  yield();
  EXPECT_EQ(order, "ab");
  EXPECT_FALSE(scheduler.watchful);
}

TEST(Priorities, AChangeMovesAThreadThatIsWaitingToRun) {
  std::string order;
  launch({.priority = 2}, [&] { order += 'a'; });
  Thread& last = launch({.priority = 1}, [&] { order += 'b'; });
  launch({.priority = INT_MAX}, [&] { order += 'c'; });
  launch({.priority = INT_MIN}, [&] { order += 'd'; });
  ASSERT_TRUE(set_policy("priority"));
  ASSERT_TRUE(set_priority(last, 3));
  yield();
  EXPECT_EQ(order, "cba");
}

TEST(Coroutines, RunInTheirResumersTurnAndArePreemptedWithIt) {
  use_virtual_clock();
  ASSERT_TRUE(set_policy("priority"));
  std::string order;
  const Task lesser = spawn({.priority = 1}, [&] { order += "lesser "; });
  const Task urgent = spawn({.priority = 3}, [&] { sleep_for(5ms), order += "urgent "; });
  spawn({.priority = 2}, [&] {
    Coroutine([&] { work(30ms), order += "coroutine "; }).resume();
    order += "resumer ";
  }).join();
  EXPECT_EQ(order, "urgent coroutine resumer lesser ");
}

TEST(Coroutines, ALoopRoundResumeLetsALessUrgentOneGetOn) {
  use_virtual_clock();
  ASSERT_TRUE(set_policy("priority"));
  ASSERT_TRUE(set_priority(this_thread(), 1));
  Coroutine sleeper([] { sleep_for(1ms); });
  while (!sleeper.done()) sleeper.resume();
  EXPECT_GE(time_now(), 1ms);
}

TEST(OwnPolicies, RankAndKeepNotes) {
  // The job that has had fewest turns, and of those the newest.
  struct Newest : Policy {
    Rank rank(Job& job) override { return job.notes<Rank>() * 100 - Rank(job.thread.id); }
    Nanos slice(Job& job) override { return ++job.notes<Rank>() * 1'000'000; }
  };
  use_virtual_clock();
  ASSERT_TRUE(set_policy(std::make_unique<Newest>()));
  std::string order;
  for (const char letter : {'a', 'b'}) {
    launch([&order, letter] {
      for (int i = 0; i < 3; ++i) work(1ms), order += letter;
    });
  }
  sleep_for(1s);
  EXPECT_EQ(order, "babbaa");
}

TEST(Choosing, ByTheEnvironmentWorksWhicheverCallComesFirst) {
  const auto run = [](void (*first)()) {
    setenv("WEFT_POLICY", "priority", 1);
    first();
    std::string order;
    launch([&] { order += 'a'; });
    launch({.priority = 1}, [&] { order += 'b'; });
    sleep_for(1ms);
    _exit(order == "ba" ? 7 : 1);
  };
  for (void (*first)() : {+[] { start(); }, +[] { sleep_for(1ms); }, +[] { work(1ms); },
                          +[] { set_policy("priority"); }}) {
    EXPECT_EXIT(run(first), testing::ExitedWithCode(7), "");
  }
}

TEST(Priorities, AnUrgentReaderRunsAsSoonAsItsPipeIsWritten) {
  use_virtual_clock();
  ASSERT_TRUE(set_policy("priority"));
  Pipe pipe = make_pipe().value();
  Task reader = spawn({.priority = 2}, [&] {
    char byte[1];
    return pipe.reader.read(byte).check(), time_now();
  });
  launch({.priority = 1}, [&] { sleep_for(2ms), pipe.writer.write("x"); });
  work(30ms);
  EXPECT_EQ(reader.join(), 2ms);
}

TEST(Choosing, RefusesWhatIsNoPolicy) {
  EXPECT_EQ(code(set_policy("sjf")), EINVAL);
  EXPECT_EQ(code(set_policy("rr", 0s)), EINVAL);
  EXPECT_EQ(code(set_policy(std::unique_ptr<Policy>())), EINVAL);
}

}  // namespace policy_tests
