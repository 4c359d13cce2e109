#include "checks.cpp"  // NOLINT(bugprone-suspicious-include): these checks extend those

CHECK("under any mix of waits and interrupts, one thread holds the mutex at a time") {
  rule("many threads are in lock_for at once, so each must have its own state, and wait once");
  static int inside = 0;
  static int busy = 6;
  const auto work = [](void*) -> void* {
    for (int round = 0; round < 40; ++round) {
      const int patience = draw(1, 12);
      const Status locked = lock_and_look(patience);
      expect(!locked.timed_out() || timed.took / ms == patience,
             "lock_for gave up after %ld ms instead of %d", timed.took / ms, patience);
      if (!locked) continue;
      expect(++inside == 1, "two threads hold the mutex at once");
      sleep_for(milliseconds(draw(1, 4)));
      --inside;
      Thread* next = queue.first;
      let_go();
      if (next && draw(0, 3) == 0) interrupt(*next);
    }
    --busy;
    return nullptr;
  };
  take();
  for (int i = 0; i < 6; ++i) start("W", work);
  let_go();
  // NOLINTNEXTLINE(bugprone-infinite-loop): the other threads count it down
  while (busy > 0) sleep_for(milliseconds(100));
  expect(!mutex.locked(), "the mutex stays locked after its last holder");
}
