// Guards, and the memory and mappings that stacks take.
#include <sys/mman.h>

#include <algorithm>
#include <fstream>
#include <thread>

#include <weft/stack/guard.hpp>

#include "faults/apis.hpp"
#include "faults/big_frame.hpp"

using namespace harness;
using namespace weft;

namespace {

// Only a little past the end: with no guard this returns, and no other memory is harmed.
[[gnu::noinline]] void overflow() {
  volatile char frame[256] = {};
  if (__builtin_frame_address(0) > this_thread().stack->low - 1024) overflow();
  frame[0] = frame[1];
}

void overflow_a_thread() { spawn("greedy", overflow).join(); }
constexpr const char* overflow_report = "stack overflow in thread [0-9]+ \"greedy\": .* KiB";

bool system_has_guard_advice() {
  void* page = ::mmap(nullptr, page_size(), PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const AtEnd unmap{[&] { munmap(page, page_size()); }};
  return madvise(page, page_size(), 102) == 0;
}

long number_in(const char* path, int skip = 0) {
  std::ifstream file(path);
  long number = 0;
  for (int i = 0; i <= skip; ++i) file >> number;
  return number;
}

long resident_bytes() { return number_in("/proc/self/statm", 1) * static_cast<long>(page_size()); }

// Threads that stay parked for as long as this lasts.
class Crowd {
 public:
  ~Crowd() { dismiss(); }

  /// Stops at the first error, and returns it.
  int grow_to(std::size_t count) {
    while (threads_.size() < count) {
      const auto body = [](void*) -> void* { return park(), nullptr; };
      const Result<Thread*> made = create_thread(body, nullptr);
      if (!made) return code(made);
      threads_.push_back(*made);
    }
    yield();
    return 0;
  }

  /// Ends them all, or all but one in `keep_every`.
  void dismiss(std::size_t keep_every = 0) {
    yield();
    std::size_t index = 0;
    std::erase_if(threads_, [&](Thread* thread) {
      const bool goes = keep_every == 0 || index++ % keep_every != 0;
      if (goes) wake(*thread);
      return goes;
    });
    yield();
  }

  [[nodiscard]] std::size_t size() const { return threads_.size(); }

 private:
  std::vector<Thread*> threads_;
};

// Without the advice each stack takes two mappings, and vm.max_map_count may come first.
void expect_crowd_of(std::size_t count, Crowd& crowd) {
  const auto limit = static_cast<std::size_t>(number_in("/proc/sys/vm/max_map_count"));
  const bool limited = !system_has_guard_advice() && limit < 2 * count;
  EXPECT_EQ(crowd.grow_to(count), limited ? ENOMEM : 0);
  EXPECT_GE(crowd.size(), limited ? limit / 2 - 1000 : count);
}

}  // namespace

TEST_P(EachApi, AnOverflowIsCaughtAndNamed) {
  const auto greedy = [] { set_name(this_thread(), "greedy"), overflow(); };
  EXPECT_DEATH(api.run({greedy}), "stack overflow in (thread|coroutine) 2 \"greedy\"");
}

TEST(Guard, WorksWhereTheAdviceIsRefused) {
  taps::guard_advice.fail(EINVAL);
  EXPECT_DEATH(overflow_a_thread(), overflow_report);
}

TEST(Guard, WorksWhereTheAdviceIsAcceptedAndIgnored) {
  taps::guard_advice_is_ignored = true;
  EXPECT_DEATH(overflow_a_thread(), overflow_report);
}

TEST(Guard, WorksWhereTheAdviceStopsWorking) {  // as after mlockall
  spawn([] {}).detach();
  taps::guard_advice.fail(EINVAL);
  EXPECT_DEATH(overflow_a_thread(), overflow_report);
}

TEST(Guard, WorksOnEveryOsThread) {
  EXPECT_DEATH(std::thread(overflow_a_thread).join(), overflow_report);
}

TEST(Guard, IsThereInACrowdAndOnReusedStacks) {
  Crowd crowd;
  ASSERT_EQ(crowd.grow_to(1200), 0);
  EXPECT_DEATH(overflow_a_thread(), overflow_report);
  crowd.dismiss(16);
  ASSERT_EQ(crowd.grow_to(1000), 0);  // past the warm stacks, to ones whose pages were dropped
  EXPECT_DEATH(overflow_a_thread(), overflow_report);
}

TEST(Guard, IsThereInACrowdWhereAdviceInBulkIsRefused) {
  taps::bulk_advice.fail(EBADF);
  Crowd crowd;
  ASSERT_EQ(crowd.grow_to(600), 0);
  EXPECT_DEATH(overflow_a_thread(), overflow_report);
}

TEST(Guard, CannotBeJumpedByALargeFrame) {
  const auto jump = [](void (*touch)(std::size_t)) {
    const Task below = spawn([] {});
    spawn("greedy", [&] {
      touch(this_thread().stack->size + guard_size + default_stack_size / 2);
      _exit(0);
    }).join();
  };
  EXPECT_DEATH(jump(touch_far_end_of_frame), overflow_report);
}

TEST(Scale, WithoutProbesALargeFrameDoesJumpTheGuard) {
  const Task below = spawn([] {});
  std::byte* const low = below.thread().stack->low;
  spawn([] { touch_far_end_of_unprobed_frame(guard_size + default_stack_size * 3 / 2); }).join();
  EXPECT_NE(std::count(low, low + default_stack_size * 3 / 4, std::byte{1}), 0);
}

TEST(Scale, AnOverflowByTheFrameOfASignalIsNamed) {
  static void (*descend)() = [] {
    volatile char frame[256] = {};
    kill(getpid(), SIGUSR1);
    descend();
    frame[0] = frame[1];
  };
  std::signal(SIGUSR1, [](int) {});
  EXPECT_DEATH(spawn("greedy", descend).join(), overflow_report);
}

TEST(Scale, FortyThousandGuardedStacks) {
  Crowd crowd;
  expect_crowd_of(40'000, crowd);
}

TEST(Scale, OnOldLinuxTheMapLimitIsAnErrorThatPasses) {
  taps::imitate_old_linux();
  Crowd crowd;
  expect_crowd_of(40'000, crowd);
  crowd.dismiss();
  EXPECT_EQ(crowd.grow_to(1000), 0);
}

TEST(Scale, TheMemoryOfEndedThreadsReturnsToTheSystem) {
  Crowd crowd;
  const long before = resident_bytes();
  ASSERT_EQ(crowd.grow_to(20'000), 0);
  const long peak = resident_bytes() - before;
  crowd.dismiss(32);    // a few survivors in every slab
  weft::sleep_for(3s);  // in one piece: the idle thread must wake for this by itself
  EXPECT_LT(resident_bytes() - before, peak / 4);
}

TEST(Scale, ItReturnsTooInAProgramThatNeverSleeps) {
  Crowd crowd;
  const long before = resident_bytes();
  ASSERT_EQ(crowd.grow_to(20'000), 0);
  const long peak = resident_bytes() - before;
  crowd.dismiss();
  const auto give_up = time_now() + 20s;
  while (resident_bytes() - before > peak / 4 && time_now() < give_up) spawn([] {}).join();
  EXPECT_LT(resident_bytes() - before, peak / 4);
}

TEST(Scale, AWaveOfThreadsUsesTheStacksOfTheLastOne) {
  Crowd crowd;
  ASSERT_EQ(crowd.grow_to(5000), 0);
  const long mapped = taps::mapped_bytes();
  crowd.dismiss();
  EXPECT_GT(taps::mapped_bytes(), mapped / 2);
  ASSERT_EQ(crowd.grow_to(5000), 0);
  EXPECT_LT(taps::mapped_bytes(), mapped + (32 << 20));
}

TEST(Wide, TwoHundredThousandThreadsComeAndGo) {
  const long before = resident_bytes();
  Crowd crowd;
  expect_crowd_of(200'000, crowd);
  crowd.dismiss();
  weft::sleep_for(5s);
  EXPECT_LT(resident_bytes() - before, 512 * static_cast<long>(page_size()) + (16 << 20));
  EXPECT_LT(taps::mapped_bytes(), 128 << 20);
}

TEST(Wide, AMillionParkedThreadsOnGuardedStacks) {
  const long before = resident_bytes();
  Crowd crowd;
  expect_crowd_of(1'000'000, crowd);
  const long each = (resident_bytes() - before) / static_cast<long>(crowd.size());
  std::printf("%zu parked threads, %ld resident bytes each\n", crowd.size(), each);
  EXPECT_LT(each, 2 * static_cast<long>(page_size()));
  crowd.dismiss(1000);
  EXPECT_DEATH(overflow_a_thread(), overflow_report);
}
