// Mutex, Lock, Condition and interrupts.
#include <mutex>
#include <vector>

#include "kernel/support/harness.hpp"

using namespace harness;
using namespace weft;

TEST(Mutexes, GoToTheLongestWaiterAndCannotBeSnatched) {
  Mutex mutex;
  std::string order;
  std::vector<Task<>> tasks;
  mutex.lock();
  for (const char letter : {'a', 'b', 'c'}) {
    tasks.push_back(spawn([&, letter] {
      const Lock lock(mutex);
      order += letter;
      yield();
      order += letter;
    }));
  }
  yield();
  EXPECT_TRUE(mutex.unlock());
  EXPECT_FALSE(mutex.try_lock());
  tasks.clear();
  EXPECT_EQ(order, "aabbcc");
  EXPECT_FALSE(mutex.locked());
}

TEST(Mutexes, AreReleasedByAnExceptionAndSuitTheStandardLocks) {
  Mutex first, second;
  try {
    const std::scoped_lock both(first, second);
    EXPECT_TRUE(first.locked() && second.locked());
    throw std::exception();
  } catch (const std::exception&) {
    EXPECT_FALSE(first.locked() || second.locked());
  }
}

TEST(Mutexes, RefuseARelockAndAStrangersUnlock) {
  Mutex mutex;
  EXPECT_EQ(code(mutex.unlock()), EPERM);
  const Lock lock(mutex);
  EXPECT_EQ(code(mutex.lock_interruptibly()), EDEADLK);
  EXPECT_EQ(spawn([&] { return code(mutex.unlock()); }).join(), EPERM);
  EXPECT_DEATH(mutex.lock(), "\"main\" locks a mutex that it already holds");
}

TEST(Mutexes, AnInterruptEndsOnlyAnInterruptibleLock) {
  Mutex mutex;
  mutex.lock();
  Task quitter = spawn([&] { return code(mutex.lock_interruptibly()); });
  Task stayer = spawn([&] {
    const Lock lock(mutex);
    return code(sleep_for(1h));
  });
  yield();
  quitter.interrupt();
  stayer.interrupt();
  EXPECT_EQ(quitter.join(), EINTR);
  EXPECT_FALSE(stayer.done());
  mutex.unlock();
  EXPECT_EQ(stayer.join(), EINTR);
}

TEST(Mutexes, AnInterruptAfterTheHandOverLeavesItTaken) {
  Mutex mutex;
  mutex.lock();
  Task task = spawn([&] {
    EXPECT_EQ(code(mutex.lock_interruptibly()), 0);
    EXPECT_EQ(code(mutex.unlock()), 0);
    EXPECT_EQ(code(sleep_for(1h)), EINTR);
  });
  yield();
  mutex.unlock();
  task.interrupt();
}

TEST(Conditions, SignalWakesOneAndBroadcastTheRestInOrder) {
  Condition condition;
  std::string order;
  std::vector<Task<>> tasks;
  for (const char letter : {'a', 'b', 'c'}) {
    tasks.push_back(spawn([&, letter] { order += condition.wait() ? letter : '?'; }));
  }
  yield();
  condition.signal();
  yield();
  EXPECT_EQ(order, "a");
  condition.broadcast();
  tasks.clear();
  EXPECT_EQ(order, "abc");
}

TEST(Conditions, ASignalIsNotRememberedNorSpentOnAWaiterThatTimedOut) {
  use_virtual_clock();
  Condition condition;
  condition.signal();
  Task brief = spawn([&] { return code(condition.wait(1s)); });
  Task patient = spawn([&] { return code(condition.wait(1h)); });
  sleep_for(1s);  // due at the same moment as `brief`, which is woken but has not run
  condition.signal();
  EXPECT_EQ(brief.join(), ETIME);
  EXPECT_EQ(patient.join(), 0);
}

TEST(Conditions, APredicatesTimeoutCoversAllItsWaits) {
  use_virtual_clock();
  Condition condition;
  int count = 0;
  Task counter = spawn([&] {
    while (count < 10) sleep_for(2s), ++count, condition.signal();
  });
  EXPECT_EQ(code(condition.wait([&] { return count == 10; }, 5s)), ETIME);
  EXPECT_EQ(time_now(), 5s);
  EXPECT_EQ(code(condition.wait([&] { return count == 10; })), 0);
  EXPECT_EQ(time_now(), 20s);
}

TEST(Conditions, MayBeDestroyedOnceTheirWaitersAreSignalled) {
  auto condition = std::make_unique<Condition>();
  Task task = spawn([&] { return code(condition->wait(1h)); });
  yield();
  condition->broadcast();
  condition.reset();
  EXPECT_EQ(task.join(), 0);
}

TEST(Interrupts, AreOneFlagThatTheNextWaitConsumes) {
  Task task = spawn([] {
    yield();  // not a wait
    EXPECT_EQ(code(sleep_for(forever)), EINTR);
    EXPECT_EQ(code(sleep_for(1us)), 0);
  });
  task.interrupt();
  task.interrupt();
}

TEST(Interrupts, WinOverASignalNotYetSeen) {
  Condition condition;
  Task task = spawn([&] { return code(condition.wait()); });
  yield();
  condition.signal();
  task.interrupt();
  EXPECT_EQ(task.join(), EINTR);
}
