// A condition's wait with a lock, the semaphore, and the reader/writer lock.
#include <climits>
#include <mutex>
#include <shared_mutex>

#include "kernel/support/harness.hpp"

namespace lock_tests {

using namespace harness;
using namespace weft;

TEST(ConditionWithALock, LetsGoMeanwhileAndTakesItAgain) {
  Mutex mutex;
  Condition changed;
  bool ready = false;
  std::string order;
  Task waiter = spawn([&] {
    const Lock lock(mutex);
    EXPECT_TRUE(changed.wait(lock, [&] { return mutex.locked() && ready; }));
    order += "woken ";
  });
  yield();
  {
    std::unique_lock lock(mutex);
    ready = true;
    changed.signal();
    yield();
    order += "unlocked ";
  }
  waiter.join();
  EXPECT_EQ(order, "unlocked woken ");
  EXPECT_FALSE(mutex.locked());
}

TEST(ConditionWithALock, HoldsItAfterAnyResult) {
  Mutex mutex;
  Condition changed;
  EXPECT_EQ(code(changed.wait(mutex)), EPERM);
  std::unique_lock lock(mutex);
  EXPECT_EQ(code(changed.wait(lock, 1ms)), ETIME);
  EXPECT_EQ(code(changed.wait(
                mutex, [] { return false; }, 1ms)),
            ETIME);
  interrupt(this_thread());
  EXPECT_EQ(code(changed.wait(lock)), EINTR);
  EXPECT_EQ(mutex.queue().owner, this_thread().id);
  lock.unlock();

  Coroutine([&] {
    const Lock held(mutex);
    const AtEnd check{[&] { EXPECT_EQ(mutex.queue().owner, this_thread().id); }};
    changed.wait(held);
  }).resume();
  EXPECT_FALSE(mutex.locked());
}

TEST(Semaphores, KeepUnitsAndHandThemOverInOrder) {
  Semaphore units(1);
  units.release();
  std::string order;
  for (const char letter : {'a', 'b', 'c', 'd'}) {
    launch([&, letter] { units.acquire(), order += letter; });
  }
  yield();
  EXPECT_EQ(order, "ab");
  units.release();
  EXPECT_FALSE(units.try_acquire());
  yield();
  EXPECT_EQ(order, "abc");
  units.release();
  EXPECT_EQ(code(Semaphore(UINT_MAX).release()), EOVERFLOW);
}

TEST(Semaphores, LoseNoUnitToATimeoutAnInterruptOrAFreedCoroutine) {
  static Semaphore units;
  EXPECT_EQ(code(units.acquire(1ms)), ETIME);
  interrupt(this_thread());
  EXPECT_EQ(code(Semaphore(1).acquire()), EINTR);
  Task early = spawn([] { return code(units.acquire()); });
  Task late = spawn([] { return code(units.acquire()) + code(sleep_for(1h)); });
  yield();
  early.interrupt();
  units.release();
  late.interrupt();
  EXPECT_EQ(early.join(), EINTR);
  EXPECT_EQ(late.join(), 0 + EINTR);
  EXPECT_EQ(units.units(), 0U);

  for (const unsigned handed_over : {0, 1}) {
    const auto wait_for_unit = [](void*) -> void* { return units.acquire(), nullptr; };
    Thread& coroutine = *create_thread(wait_for_unit, nullptr, Role::coroutine).value();
    resume(coroutine);
    if (handed_over) units.release();
    release(coroutine);
    EXPECT_EQ(units.units(), handed_over);
  }
}

TEST(SharedMutexes, AdmitInOrderOfArrivalAndReadersTogether) {
  use_virtual_clock();
  SharedMutex table;
  std::string order;
  for (const char kind : std::string("rrwrrw")) {
    launch([&, kind] {
      const auto use = [&](auto /*lock*/) {
        order += kind + std::to_string(time_now() / 1ms) + " ";
        sleep_for(1ms);
      };
      kind == 'r' ? use(std::shared_lock(table)) : use(std::unique_lock(table));
    });
  }
  sleep_for(1s);
  EXPECT_EQ(order, "r0 r0 w1 r2 r2 w3 ");
}

TEST(SharedMutexes, AdmitTheReadersBehindAWriterThatGivesUp) {
  use_virtual_clock();
  SharedMutex table;
  const std::shared_lock reading(table);
  Task writer = spawn([&] { return code(table.lock_for(1ms)); });
  Task reader = spawn([&] { return code(table.lock_shared_for(1h)); });
  EXPECT_EQ(writer.join(), ETIME);
  EXPECT_EQ(reader.join(), 0);
  EXPECT_EQ(table.readers(), 2U);
}

TEST(SharedMutexes, RefuseMistakes) {
  SharedMutex table;
  EXPECT_EQ(code(table.unlock()), EPERM);
  EXPECT_EQ(code(table.unlock_shared()), EPERM);
  table.lock();
  EXPECT_FALSE(table.try_lock_shared());
  EXPECT_EQ(code(table.lock_shared_for(1h)), EDEADLK);
  EXPECT_DEATH(table.lock(), "already holds");
}

}  // namespace lock_tests
