// How programs and schedulers end: exceptions, deadlocks, signals, exits and OS threads.
#include <atomic>
#include <thread>
#include <vector>

#include "kernel/support/harness.hpp"

using namespace harness;
using namespace weft;
using testing::ExitedWithCode;
using testing::KilledBySignal;

TEST(EscapedException, NamesItsThreadAndItself) {
  EXPECT_EXIT(spawn("parser", [] { throw std::runtime_error("bad digit"); }).join(),
              KilledBySignal(SIGABRT), "an exception escaped thread 2 \"parser\".*bad digit");
  EXPECT_DEATH(Coroutine([] { throw 1; }).resume(), "an exception escaped coroutine 2");
}

TEST(EscapedException, ANameIsOnlyText) {
  EXPECT_DEATH(spawn("%s%n\033[2J\n", [] { throw 1; }).join(), "\"%s%n\\?\\[2J\\?\"");
}

TEST(Deadlock, SaysWhoWaitsForWhat) {
  const auto deadlock = [] {
    Mutex fork, knife;
    Condition never_signalled;
    set_name(fork, "fork");
    set_name(knife, "knife");
    const auto dine = [](Mutex& first, Mutex& second) {
      const Lock one(first);
      yield();
      const Lock two(second);
    };
    launch("listener", [&] { never_signalled.wait(); });
    launch("left", [&] { dine(fork, knife); });
    spawn("right", [&] { dine(knife, fork); }).join();
  };
  EXPECT_EXIT(deadlock(), KilledBySignal(SIGABRT),
              "deadlock.*\"main\" waits to join thread 4 \"right\".*"
              "\"listener\" waits for condition at .*"
              "\"left\" waits for mutex knife, held by thread 4 \"right\".*"
              "\"right\" waits for mutex fork, held by thread 3 \"left\"");
}

TEST(Deadlock, IsNotHiddenByACancelledTimeoutOrAnUnwatchedSocket) {
  const auto deadlock = [] {
    Ends ends = unix_ends();
    launch([&] { ends.far.write("x"); });
    read_text(ends.near, 1h);
    Condition().wait();
  };
  EXPECT_EXIT(deadlock(), KilledBySignal(SIGABRT), "deadlock.*\"main\" waits for condition");
}

TEST(Deadlock, OfACrowdIsCutShort) {
  const auto deadlock = [] {
    Condition condition;
    for (int i = 0; i < 99; ++i) launch([&] { condition.wait(); });
    condition.wait();
  };
  EXPECT_DEATH(deadlock(), "thread 50 [^\n]*\nweft:   and 50 more");
}

TEST(Misuse, ASignalFromAnotherOsThreadIsRefusedByName) {
  const auto signal_from_afar = [] {
    Condition condition;
    launch([&] { condition.wait(); });
    yield();
    std::thread([&] { condition.signal(); }).join();
    _exit(0);
  };
  EXPECT_DEATH(signal_from_afar(), "thread 1 \"main\" wakes a thread of another OS thread's");
}

TEST(Idling, ForASignalIsNoDeadlockAndDoesNotSpin) {
  const auto idle_until_the_third = [] {
    static volatile int signals = 0;
    const SignalStorm storm(5ms, [](int) {
      signals = signals + 1;
      if (signals == 3) _exit(taps::os_wait.calls < 10 ? 0 : 1);
    });
    sleep_for(forever);
  };
  EXPECT_EXIT(idle_until_the_third(), ExitedWithCode(0), "^$");
}

TEST(Idling, ASignalHandlerCanWakeAThreadThroughAPipe) {
  Pipe pipe = make_pipe().value();
  static const int fd = pipe.writer.fd();
  const SignalStorm storm(5ms, [](int) { std::ignore = ::write(fd, "!", 1); });
  EXPECT_EQ(read_text(pipe.reader, forever, 1), "!");
}

TEST(Idling, ADeadlockInAProgramWithHandlersIsReportedButNotFatal) {
  const auto wait_for_a_handler = [] {
    const SignalStorm storm(20ms, [](int) {
      static int since_report = 0;  // a death test's standard error is a file
      if (lseek(STDERR_FILENO, 0, SEEK_CUR) > 0 && ++since_report == 3) _exit(0);
    });
    Condition().wait();
  };
  EXPECT_EXIT(wait_for_a_handler(), ExitedWithCode(0), "weft: deadlock");
}

TEST(Exit, OfThePrimordialThreadLetsTheOthersFinish) {
  const auto leave_early = [] {
    launch([] { sleep_for(1ms), std::fputs("finished", stderr); });
    exit_thread();
  };
  EXPECT_EXIT(leave_early(), ExitedWithCode(0), "^finished$");
}

TEST(Exit, FromAnyThreadEndsTheProgram) {
  EXPECT_EXIT(spawn([] { std::exit(3); }).join(), ExitedWithCode(3), "^$");
}

TEST(Crash, ThatIsNoOverflowReachesTheProgramsOwnHandler) {
  const auto crash = [] {
    std::signal(SIGSEGV, [](int) { _exit(4); });
    spawn([] { std::raise(SIGSEGV); }).join();
  };
  EXPECT_EXIT(crash(), ExitedWithCode(4), "^$");
}

namespace {

// Starts every part of the kernel, and leaves threads in every state.
void leave_a_mess(File& silent) {
  static thread_local Condition condition;
  const SharedStacks stacks(1);
  launch("reader", [&] {
    char byte = 0;
    std::ignore = silent.read({&byte, 1}, 1h);
  });
  launch({.shared = stacks}, [] { condition.wait(); });
  launch({.shared = stacks}, [] { sleep_for(1h); });
  std::ignore = create_thread([] { return 1; }, Role::joinable, {}, here());
  launch([] {});
  sleep_for(1ms);
  launch([] { ADD_FAILURE() << "a dropped thread ran"; });
}

}  // namespace

TEST(OsThreads, EachHaveASchedulerOfTheirOwn) {
  Ends ends = unix_ends();
  const auto play = [](Socket& socket, bool serves) {
    EXPECT_EQ(this_thread().id, primordial_id);
    spawn([&] {
      EXPECT_EQ(this_thread().id, 2U);
      for (int i = 0; i < 100; ++i) {
        if (serves) socket.write("ball");
        EXPECT_EQ(read_text(socket), "ball");
        if (!serves) socket.write("ball");
      }
    }).join();
  };
  const std::jthread other(play, std::ref(ends.far), false);
  play(ends.near, true);
}

TEST(OsThreads, GiveEverythingBackWhenTheyEnd) {
  Ends ends = unix_ends();
  const auto before = resources_at_start();
  pthread_t thread{};
  pthread_create(
      &thread, nullptr,
      [](void* file) -> void* { return leave_a_mess(*static_cast<File*>(file)), nullptr; },
      &ends.near);
  pthread_join(thread, nullptr);
  EXPECT_EQ(resources(), before);
}

TEST(OsThreads, EndAloneWhenTheirLastThreadExits) {
  std::atomic<bool> finished = false;
  std::thread([&] {
    launch([&] { sleep_for(1ms), finished = true; });
    exit_thread();
  }).join();
  EXPECT_TRUE(finished);
}

TEST(Stop, GivesEverythingBackAndTheKernelStartsAgain) {
  Ends ends = unix_ends();
  const auto before = resources_at_start();
  leave_a_mess(ends.near);
  const bool stopped = static_cast<bool>(stop());
  EXPECT_EQ(resources(), before);
  EXPECT_TRUE(stopped);

  Task writer = spawn([&] { return ends.far.write("again"), code(stop()); });
  EXPECT_EQ(read_text(ends.near), "again");
  EXPECT_EQ(writer.join(), EPERM);
}
