// spawn, Task, launch, yield, park and keys.
#include <memory>
#include <vector>

#include "kernel/support/harness.hpp"

using namespace harness;
using namespace weft;

TEST(Tasks, JoinGivesTheResultEvenIfItCanOnlyBeMoved) {
  Task task = spawn([owned = std::make_unique<int>(42)]() mutable { return std::move(owned); });
  EXPECT_FALSE(task.done());
  EXPECT_EQ(*task.join(), 42);
  EXPECT_FALSE(task.joinable());
}

TEST(Tasks, RunInOrderOfCreationAndOnlyWhenTheCreatorStops) {
  std::string order;
  std::vector<Task<>> tasks;
  for (const char letter : {'a', 'b', 'c'}) {
    tasks.push_back(spawn([&order, letter] {
      order += letter;
      yield();
      order += letter;
    }));
  }
  order += '-';
  tasks.clear();
  EXPECT_EQ(order, "-abcabc");
}

TEST(Tasks, JoinWhenDestroyedOrAssignedTo) {
  int finished = 0;
  {
    Task task = spawn([&] { ++finished; });
    task = spawn([&] { sleep_for(1ms), ++finished; });
    EXPECT_EQ(finished, 1);
  }
  EXPECT_EQ(finished, 2);
}

TEST(Tasks, JoiningAZombieDoesNotSwitch) {
  Task task = spawn([] { return 1; });
  yield();
  EXPECT_TRUE(task.done());
  const std::uint64_t switches = scheduler.switches;
  EXPECT_EQ(task.join(), 1);
  EXPECT_EQ(scheduler.switches, switches);
}

TEST(Tasks, DetachingFreesTheResultBeforeOrAfterTheEnd) {
  auto result = std::make_shared<int>();
  Task early = spawn([&] { return result; });
  Task late = spawn([&] { return result; });
  early.detach();
  yield();
  EXPECT_EQ(result.use_count(), 2);
  late.detach();
  EXPECT_EQ(result.use_count(), 1);
}

TEST(Tasks, CapturesAreDestroyedByTheirOwnThreadAndMayBlock) {
  ThreadId destroyer = 0;
  Task task = spawn([held = on_release([&] { sleep_for(1ms), destroyer = this_thread().id; })] {});
  const ThreadId id = task.thread().id;
  task.join();
  EXPECT_EQ(destroyer, id);
}

TEST(Tasks, JoinOutlastsAnInterruptWhichStaysPending) {
  Thread& main = this_thread();
  Task task = spawn([&] { return interrupt(main), sleep_for(1ms), 7; });
  EXPECT_EQ(task.join(), 7);
  EXPECT_EQ(code(sleep_for(1h)), EINTR);
  EXPECT_EQ(code(sleep_for(0s)), 0);
}

TEST(Tasks, GetTheirNameAndAllTheStackTheyAskFor) {
  constexpr std::size_t size = 1 << 20;
  spawn({.name = "deep", .stack_size = size}, [] {
    EXPECT_STREQ(name_of(this_thread()), "deep");
    EXPECT_GE(this_thread().stack->memory().size(), size + sizeof(Thread));
  }).join();
  EXPECT_STREQ(name_of(this_thread()), "main");
}

TEST(Tasks, AnAbsurdStackSizeIsAnError) {
  EXPECT_EQ(code(try_spawn({.stack_size = SIZE_MAX}, [] {})), EINVAL);
  EXPECT_THROW(launch({.stack_size = max_stack_size + 1}, [] {}), std::system_error);
}

TEST(Tasks, TheSmallestStackHasRoomForLibc) {
  EXPECT_EQ(spawn({.stack_size = 1}, [] { return std::to_string(0.5); }).join(), "0.500000");
}

TEST(Tasks, MisuseIsNamed) {
  EXPECT_DEATH(Task<>().join(), "this Task has no thread");
  EXPECT_DEATH(
      {
        Task<> task;
        task = spawn("selfish", [&] { task.join(); });
        yield();
      },
      "cannot join thread 2 \"selfish\": that is itself");
  EXPECT_DEATH(spawn("quitter", []() -> int { exit_thread(); }).join(),
               "\"quitter\" exited without a result");
}

TEST(Parking, TheFirstWakeWins) {
  Task task = spawn([] { return park(); });
  yield();
  wake(task.thread(), Cause::descriptor);
  wake(task.thread(), Cause::timer);
  EXPECT_EQ(task.join(), Cause::descriptor);
}

TEST(Parking, CallbacksMayBeSetBeforeTheSchedulerStarts) {
  static int switches_in = 0;
  set_switch_in_callback([] { ++switches_in; });
  spawn([] {}).join();
  EXPECT_EQ(switches_in, 1);
}

TEST(Parking, CallbacksRunRoundEachSwitchButNotBeforeAFirstRun) {
  static std::string seen;
  Task task = spawn([] { yield(); });
  set_switch_out_callback([] { seen += "<" + std::to_string(this_thread().id); });
  set_switch_in_callback([] { seen += ">" + std::to_string(this_thread().id); });
  yield();
  EXPECT_NE(set_switch_out_callback(nullptr), nullptr);
  EXPECT_NE(set_switch_in_callback(nullptr), nullptr);
  task.join();
  EXPECT_EQ(seen, "<1<2>1");
}

TEST(Keys, EachThreadHasItsOwnValue) {
  const int key = create_key().value();
  int mine = 0, theirs = 0;
  ASSERT_TRUE(set_specific(key, &mine));
  spawn([&] {
    EXPECT_EQ(get_specific(key), nullptr);
    set_specific(key, &theirs);
    EXPECT_EQ(get_specific(key), &theirs);
  }).join();
  EXPECT_EQ(get_specific(key), &mine);
}

TEST(Keys, DestructorsRunOnReplacementAndAtExitAndMayBlock) {
  const int key =
      create_key([](void* count) { sleep_for(0s), ++*static_cast<int*>(count); }).value();
  int first = 0, second = 0;
  spawn([&] {
    set_specific(key, &first);
    set_specific(key, &first);
    EXPECT_EQ(first, 0);
    set_specific(key, &second);
  }).join();
  EXPECT_EQ(first, 1);
  EXPECT_EQ(second, 1);
}

TEST(Keys, RunOutAndRefuseOnesThatWereNeverMade) {
  EXPECT_EQ(code(set_specific(0, nullptr)), EINVAL);
  for (int key = 0; key < max_keys; ++key) EXPECT_EQ(create_key().value(), key);
  EXPECT_EQ(code(create_key()), EAGAIN);
  for (const int key : {-1, max_keys}) {
    EXPECT_EQ(code(set_specific(key, nullptr)), EINVAL);
    EXPECT_EQ(get_specific(key), nullptr);
  }
}

TEST(Results, HoldAValueOrAnError) {
  Result<int> good = 3, bad = Error{ETIME};
  EXPECT_EQ(good.value_or(0), 3);
  EXPECT_EQ(bad.value_or(0), 0);
  EXPECT_TRUE(bad.timed_out() && !bad.interrupted());
  EXPECT_EQ(bad.error().message(), std::strerror(ETIME));
  EXPECT_THROW(bad.value(), std::system_error);
}
