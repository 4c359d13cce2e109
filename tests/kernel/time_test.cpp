// Sleeping, timeouts and the virtual clock.
#include <algorithm>
#include <random>
#include <vector>

#include "kernel/support/harness.hpp"

using namespace harness;
using namespace weft;

TEST(Sleeps, LastAtLeastAsLongAsAskedOnTheRealClock) {
  for (const std::chrono::nanoseconds length : {1ns, 50'000ns, 1'500'000ns}) {
    const auto start = std::chrono::steady_clock::now();
    EXPECT_TRUE(sleep_for(length));
    EXPECT_GE(std::chrono::steady_clock::now() - start, length);
  }
}

TEST(Sleeps, EndEarliestFirstAndTiesInTheOrderTheyBegan) {
  use_virtual_clock();
  std::mt19937 random(1);
  std::vector<std::pair<std::chrono::seconds, int>> woken;
  std::vector<Task<>> tasks(200);
  for (int i = 0; i < std::ssize(tasks); ++i) {
    tasks[i] = spawn([&, i, length = std::chrono::seconds(1 + random() % 30)] {
      sleep_until(Clock::time_point(length));
      EXPECT_EQ(std::chrono::floor<std::chrono::milliseconds>(time_now()), length);
      woken.emplace_back(length, i);
    });
  }
  tasks.clear();
  EXPECT_EQ(woken.size(), 200U);
  EXPECT_TRUE(std::is_sorted(woken.begin(), woken.end()));
}

TEST(Sleeps, ACancelledTimeoutDoesNotDisturbTheNext) {
  use_virtual_clock();
  Condition condition;
  for (const std::chrono::seconds next : {5s, 10s, 20s}) {
    launch([&] { condition.signal(); });
    EXPECT_EQ(code(condition.wait(10s)), 0);
    const auto start = time_now();
    sleep_for(next);
    EXPECT_EQ(time_now() - start, next);
  }
}

TEST(Sleeps, OfNoLengthLetOthersRunFirst) {
  for (const std::chrono::hours length : {0h, -1h, std::chrono::hours::min()}) {
    Task task = spawn([] {});
    EXPECT_TRUE(sleep_for(length));
    EXPECT_TRUE(task.done());
  }
}

TEST(Sleeps, OfHugeLengthDoNotWrapRound) {
  using std::chrono::duration;
  for (const Timeout length :
       {Timeout(std::chrono::hours::max()), Timeout(std::chrono::nanoseconds::max()),
        Timeout(duration<double>(1e300)), Timeout(duration<std::uint64_t>(UINT64_MAX))}) {
    Task task = spawn([&] { return code(sleep_for(length)); });
    sleep_for(1ms);
    EXPECT_FALSE(task.done());
    task.interrupt();
    EXPECT_EQ(task.join(), EINTR);
  }
}

TEST(Sleeps, UntilAnyTimeInThePastEndAtOnce) {
  EXPECT_TRUE(sleep_until(Clock::now() - 1h));
  EXPECT_TRUE(sleep_until(Clock::time_point()));
  EXPECT_TRUE(sleep_until(Clock::time_point::min()));
}

TEST(VirtualClock, StartsAtZeroAndJumpsToEachDeadline) {
  use_virtual_clock();
  EXPECT_EQ(time_now(), 0s);
  sleep_for(24h);
  sleep_until(Clock::now() + 500ms);
  EXPECT_EQ(time_now(), 24h + 500ms);
}

TEST(VirtualClock, MovesForAThreadThatSpinsOnYield) {
  use_virtual_clock();
  Task sleeper = spawn([] { sleep_for(1ms); });
  while (!sleeper.done()) yield();
  EXPECT_GE(time_now(), 1ms);
}

TEST(VirtualClock, DoesNotJumpPastBytesThatHaveArrived) {
  use_virtual_clock();
  Ends ends = unix_ends();
  Task writer = spawn([&] { sleep_for(1s), ends.far.write("hi"); });
  EXPECT_EQ(read_text(ends.near, 1h), "hi");
  EXPECT_EQ(time_now(), 1s);
}

TEST(VirtualClock, AMisspeltSettingIsReported) {
  setenv("WEFT_CLOCK", "virtaul", 1);
  EXPECT_EXIT(_exit(now() > 0 ? 0 : 1), testing::ExitedWithCode(0),
              "WEFT_CLOCK=virtaul is neither");
}
