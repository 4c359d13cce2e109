// Clocks that mislead, short sleeps, and threads that never let up.
#include <st.h>

#include "faults/apis.hpp"

using namespace harness;
using namespace weft;

namespace {

// libstdc++ reads this clock itself, so the taps cannot move it.
using TrueClock = std::chrono::steady_clock;

// One wait in the OS, for no longer than was asked.
void expect_short_sleeps_to_be_exact() {
  Ends ends = unix_ends();
  const auto read_briefly = [&] { read_text(ends.near, 200us); };
  for (const std::function<void()>& wait :
       Bodies{[] { sleep_for(200us); }, [] { st_usleep(200); }, read_briefly}) {
    for (int i = 0; i < 10; ++i) {
      const long waits = taps::os_wait.calls;
      const auto start = TrueClock::now();
      wait();
      EXPECT_GE(TrueClock::now() - start, 200us);
      // A look, perhaps a call that turns out to be missing, and the wait.
      EXPECT_LE(taps::os_wait.calls - waits, 3);
      EXPECT_GE(taps::last_wait_limit, 0);
      EXPECT_LE(taps::last_wait_limit, 200'000);
    }
  }
}

}  // namespace

TEST_P(EachApi, SleepersIgnoreTheWallClock) {
  const auto sleeper = [&] {
    const auto start = TrueClock::now();
    api.sleep(20);
    EXPECT_GE(TrueClock::now() - start, 20ms);
  };
  for (const long step : {-3600, 3600}) {
    api.run({sleeper, [&] { taps::wall_clock_step += step; }});
  }
}

TEST_P(EachApi, ASleepAfterALongComputationIsNotCutShort) {
  api.run({[&] {
    api.sleep(1);
    usleep(50'000);  // to the kernel, the same as computing
    const auto start = TrueClock::now();
    api.sleep(30);
    EXPECT_GE(TrueClock::now() - start, 30ms);
  }});
}

TEST(ShortSleeps, NeitherSpinNorRoundUp) { expect_short_sleeps_to_be_exact(); }

TEST(ShortSleeps, NorWithoutEpollPwait2) {
  taps::epoll_pwait2.fail(ENOSYS);
  expect_short_sleeps_to_be_exact();
  EXPECT_LE(taps::epoll_pwait2.calls, 1);
}

TEST(ShortSleeps, NorWhereAContainerForbidsEpollPwait2) {
  taps::epoll_pwait2.fail(EPERM);
  expect_short_sleeps_to_be_exact();
}

TEST(ShortSleeps, WithoutEpollPwait2AnEventStillEndsATimedWait) {
  taps::epoll_pwait2.fail(ENOSYS);
  Ends ends = unix_ends();
  launch([&] { ends.far.write("x"); });
  EXPECT_EQ(read_text(ends.near, 1h), "x");
}

TEST_P(EachApi, BusyThreadsDoNotStarveTimersOrDescriptors) {
  Ends ends = unix_ends();
  bool done = false;
  const auto busy = [&] {
    while (!done) api.hand_over();
    api.signal();
  };
  api.run({[&] {
             pollfd wanted = {ends.near.fd(), POLLIN, 0};
             done = api.poll(&wanted, 1, INT_MAX) == 1;
           },
           [&] { api.sleep(2), ends.far.write("x"); }, busy, busy});
}

TEST(Starvation, NorDoYieldersOrAPollThatIsAlwaysReady) {
  Ends ends = unix_ends();
  for (const std::function<void()>& busy :
       Bodies{[] { yield(); }, [&] { ends.near.wait_until_ready(POLLOUT); }}) {
    const Task sleeper = spawn([] { sleep_for(2ms); });
    while (!sleeper.done()) busy();
  }
}
