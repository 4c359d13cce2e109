// Statics and once flags whose initialiser waits.
#include <co_routine.h>
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <latch>
#include <mutex>
#include <thread>
#include <vector>

#include <weft/weft.hpp>

#include "compat/watchdog.hpp"

namespace {

using namespace std::chrono_literals;

using Once = Watchdog;

// Each lambda has a type of its own, and so a static of its own.
template <class Initialiser>
int static_from(Initialiser initialiser) {
  static const int value = initialiser();
  return value;
}

TEST_F(Once, LaterThreadsWaitForAStaticEvenIfInterrupted) {
  int runs = 0;
  const auto use = [&] { return static_from([&] { return weft::sleep_for(1ms), 42 + runs++; }); };
  weft::Task first = weft::spawn(use), second = weft::spawn(use);
  weft::yield();
  second.interrupt();
  EXPECT_EQ(first.join() + second.join() + use(), 3 * 42);
}

TEST_F(Once, AfterAnExceptionTheNextThreadTries) {
  int runs = 0;
  const auto use = [&] {
    return static_from([&] { return weft::sleep_for(1ms), ++runs == 1 ? throw 0 : runs; });
  };
  weft::Task first = weft::spawn([&] { EXPECT_ANY_THROW(use()); });
  EXPECT_EQ(weft::spawn(use).join(), 2);
}

TEST_F(Once, CallOnceRunsTheWaitersOwnFunctionAfterAnException) {
  std::once_flag flag;
  std::string ran;
  const auto call = [&](char name) {
    std::call_once(flag, [&] {
      weft::sleep_for(1ms);
      ran += name;
      if (name == 'a') throw 0;
    });
  };
  weft::Task a = weft::spawn([&] { EXPECT_ANY_THROW(call('a')); });
  weft::Task b = weft::spawn([&] { call('b'); }), c = weft::spawn([&] { call('c'); });
  c.join();
  EXPECT_EQ(ran, "ab");
}

TEST_F(Once, ManyFlagsMayBeUnderWayOnASharedStack) {
  const weft::SharedStacks stacks(1);
  std::vector<std::once_flag> flags(50);
  std::vector<int> runs(flags.size());
  std::vector<weft::Task<>> tasks;
  for (std::size_t i = 0; i < 2 * flags.size(); ++i) {
    tasks.push_back(weft::spawn({.shared = stacks}, [&, i = i / 2] {
      std::call_once(flags[i], [&] { weft::sleep_for(1ms), ++runs[i]; });
      EXPECT_EQ(runs[i], 1);
    }));
  }
}

// Each OS thread has an initialiser parked, and a second thread that needs the other's result.
TEST_F(Once, WaitingForAnotherOsThreadLetsThisOnesThreadsRun) {
  std::once_flag flags[2];
  std::atomic<int> runs = 0;
  std::latch both_begun(2);
  const auto side = [&](int mine) {
    const weft::Task initialiser = weft::spawn([&] {
      std::call_once(flags[mine], [&] {
        both_begun.arrive_and_wait();
        weft::sleep_for(5ms);
        ++runs;
      });
    });
    weft::yield();
    std::call_once(flags[1 - mine], [] { ADD_FAILURE(); });
  };
  std::jthread other(side, 0);
  side(1);
  other.join();
  EXPECT_EQ(runs, 2);
}

TEST_F(Once, AnInitialiserThatNeverParksCausesNoSwitch) {
  std::once_flag flag;
  std::latch begun(1);
  const std::jthread other(
      [&] { std::call_once(flag, [&] { begun.count_down(), usleep(5000); }); });
  begun.wait();
  const weft::Task bystander = weft::spawn([] {});
  std::call_once(flag, [] { ADD_FAILURE(); });
  EXPECT_FALSE(bystander.done());
}

TEST_F(Once, AReleasedCoroutineGivesUpItsTurn) {
  static const auto use = [] {
    return static_from([] { return weft::this_thread().id == 1 ? 7 : (co_yield_ct(), 0); });
  };
  stCoRoutine_t* coroutine = nullptr;
  co_create(
      &coroutine, nullptr, [](void*) -> void* { return use(), nullptr; }, nullptr);
  co_resume(coroutine);
  co_release(coroutine);
  EXPECT_EQ(use(), 7);
}

TEST_F(Once, AForkedChildDoesNotWaitForAnOsThreadThatItLacks) {
  std::once_flag flag;
  std::latch begun(1), forked(1);
  const std::jthread other(
      [&] { std::call_once(flag, [&] { begun.count_down(), forked.wait(); }); });
  begun.wait();
  const pid_t child = fork();
  if (child == 0) alarm(30), std::call_once(flag, _exit, 0);
  forked.count_down();
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST_F(Once, AnInitialiserThatNeedsItselfIsNamed) {
  static std::once_flag flag;
  EXPECT_DEATH(std::call_once(flag, [] { std::call_once(flag, [] {}); }), "it is initialising");
}

}  // namespace
