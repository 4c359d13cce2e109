// The scheduler alone, as a step builds it: unoptimised, and with nothing plugged into its seams.
#include <gtest/gtest.h>

#include <string>

#include <weft/sched/lifecycle.hpp>

using namespace weft;

namespace {

std::string order;

void* note_twice(void* letter) {
  order += static_cast<const char*>(letter);
  yield();
  order += static_cast<const char*>(letter);
  return nullptr;
}

Thread& start(const char* letter) {
  return *create_thread(note_twice, const_cast<char*>(letter)).value();
}

void let_them_end() {
  while (!scheduler.run_queue.empty()) yield();
}

}  // namespace

TEST(BareCore, RunsThreadsInTurn) {
  start("a"), start("b");
  let_them_end();
  EXPECT_EQ(std::exchange(order, ""), "abab");
}

TEST(BareCore, EndsAfterItsLastThread) {
  EXPECT_EXIT((start("a"), exit_thread()), testing::ExitedWithCode(0), "");
}

TEST(BareCore, ReportsADeadlock) { EXPECT_DEATH(park(), "deadlock"); }

TEST(Seams, FindWorkDecidesEverySwitchWhileWatchful) {
  this_thread();
  const auto newest_first = [] {
    Thread& newest = *scheduler.run_queue.last;
    scheduler.run_queue.remove(newest);
    newest.state = State::parked;
    run_next(newest);
  };
  auto* const usual = std::exchange(scheduler.find_work, newest_first);
  scheduler.watchful = true;
  make_runnable(this_thread());
  start("a"), start("b");
  schedule();
  scheduler.watchful = false;
  scheduler.find_work = usual;
  EXPECT_EQ(std::exchange(order, ""), "bbaa");
}

TEST(Seams, ADetourSeesEverySwitchToItsThread) {
  start("a");
  start("b").detour = [](Thread& self, Thread& next) {
    order += '>';
    switch_context(self.context, next.context, scheduler.runtime);
  };
  let_them_end();
  EXPECT_EQ(std::exchange(order, ""), "a>ba>b");
}

TEST(Invariants, NameTheRuleThatWasBroken) {
  EXPECT_DEATH(make_runnable(start("a")), "invariant: a thread is in the run queue only once");
  EXPECT_DEATH(run_next(start("a")), "invariant: a thread is in the run queue only once");
  EXPECT_DEATH((start("a"), schedule()), "invariant: a thread stops before");
  EXPECT_DEATH((start("a").state = State::parked, yield()), "invariant: every thread in the run");
  EXPECT_DEATH(reap(this_thread()), "invariant: a running thread ends only by exit_thread");
}
