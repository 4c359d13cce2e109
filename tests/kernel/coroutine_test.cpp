// Coroutine and its cancellation, on private and on shared stacks.
#include <vector>

#include "kernel/support/harness.hpp"

using namespace harness;
using namespace weft;

class Coroutines : public testing::TestWithParam<bool> {
 protected:
  template <class Function>
  Coroutine make(Function function) {
    return Coroutine({.shared = stacks_}, std::move(function));
  }

 private:
  SharedStacks stacks_ = GetParam() ? SharedStacks(1) : SharedStacks();
};
INSTANTIATE_TEST_SUITE_P(On, Coroutines, testing::Bool(),
                         [](auto& each) { return each.param ? "shared" : "private"; });

TEST_P(Coroutines, RunOnlyWhenResumedAndKeepTheirLocals) {
  std::string order;
  const auto counter = [&](char first) {
    return make([&, first] {
      for (char letter = first; letter < first + 2; ++letter) order += letter, suspend();
    });
  };
  Coroutine lower = counter('a'), upper = counter('A');
  yield();
  EXPECT_EQ(order, "");
  while (!lower.done()) lower.resume(), upper.resume();
  EXPECT_EQ(order, "aAbB");
  EXPECT_EQ(code(lower.resume()), EINVAL);
  EXPECT_EQ(code(suspend()), EPERM);
}

TEST_P(Coroutines, ThatBlockReturnToTheirResumerAndGoOnByThemselves) {
  Coroutine sleeper = make([] { sleep_for(1ms); });
  EXPECT_TRUE(sleeper.resume());
  EXPECT_EQ(code(sleeper.resume()), EBUSY);
  EXPECT_TRUE(sleeper.wait_until_done());
  EXPECT_TRUE(sleeper.done());
}

TEST_P(Coroutines, AreUnwoundFromWhereverTheyStopped) {
  ASSERT_TRUE(start());
  Ends ends = unix_ends();
  Condition condition;
  Mutex taken, own;
  const Lock lock(taken);
  const std::function<void()> stops[] = {[] { suspend(); },
                                         [] { sleep_for(1h); },
                                         [&] { condition.wait(); },
                                         [&] { taken.lock_interruptibly(); },
                                         [&] { read_text(ends.near, 1h); },
                                         [&] { ends.near.wait_until_ready(POLLIN); }};
  for (const auto& stop : stops) {
    make([&] {
      const Lock held(own);
      stop();
      ADD_FAILURE() << "stop " << &stop - stops << " returned";
    }).resume();
    EXPECT_FALSE(own.locked());
    EXPECT_FALSE(has_waiters(ends.near.fd()));
    EXPECT_EQ(sleep_queue->next_deadline(), never);
  }
}

TEST_P(Coroutines, MayBlockWhileTheyUnwind) {
  int slept = -1;
  make([&] {
    const AtEnd tidy{[&] { slept = code(sleep_for(1ms)); }};
    suspend();
  }).resume();
  EXPECT_EQ(slept, 0);
}

TEST_P(Coroutines, ThatNeverStartedDoNotRunButTheirCapturesMayBlock) {
  int slept = -1;
  make([held = on_release([&] { slept = code(sleep_for(1ms)); })] { ADD_FAILURE(); });
  EXPECT_EQ(slept, 0);
}

TEST_P(Coroutines, ThatSwallowTheCancellationGetItAgain) {
  int swallowed = 0;
  make([&] {
    try {
      suspend();
    } catch (...) {
      ++swallowed;
    }
    suspend();
    ADD_FAILURE();
  }).resume();
  EXPECT_EQ(swallowed, 1);
}

TEST_P(Coroutines, CancelThoseTheyOwnInnermostFirst) {
  std::string order;
  make([&] {
    const AtEnd outer{[&] { order += "outer"; }};
    Coroutine child = make([&] {
      const AtEnd inner{[&] { order += "inner "; }};
      suspend();
    });
    child.resume();
    suspend();
  }).resume();
  EXPECT_EQ(order, "inner outer");
}

TEST_P(Coroutines, CannotDestroyThemselves) {
  Coroutine self;
  self = make([&] { self = {}; });
  EXPECT_DEATH(self.resume(), "cannot destroy coroutine 2 .*: it is running");
}

TEST(SharedStack, OutlivesItsHandleWhileThreadsUseIt) {
  EXPECT_EQ(code(SharedStacks::create(0)), EINVAL);
  std::vector<Task<std::string>> tasks;
  {
    const SharedStacks stacks(2);
    for (char letter = 'a'; letter < 'f'; ++letter) {
      tasks.push_back(spawn({.shared = stacks}, [letter] {
        const std::string local(3, letter);  // short enough to lie on the stack
        yield();
        return local + '.';
      }));
    }
  }
  std::string all;
  for (auto& task : tasks) all += task.join();
  EXPECT_EQ(all, "aaa.bbb.ccc.ddd.eee.");
}

TEST(SharedStack, RefusesAConditionThatWouldBeOverwritten) {
  const auto wait_on_a_local = [] {
    const SharedStacks stacks(1);
    launch({.name = "careless", .shared = stacks}, [] {
      // Not a plain local, which AddressSanitizer may move off the stack.
      (new (alloca(sizeof(Condition))) Condition)->wait(1h);
    });
    spawn({.shared = stacks}, [] {}).join();
  };
  EXPECT_DEATH(wait_on_a_local(),
               "\"careless\" waits on a condition or mutex that is on its shared");
}
