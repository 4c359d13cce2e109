// Milestone 3.
#include <waiting.hpp>

using namespace check;

KERNEL_CHECK("st_utime counts microseconds") {
  expecting("st_utime to return");
  const st_utime_t before = st_utime();
  simulation::compute(1500 * millisecond);
  const auto passed = static_cast<Micros>(st_utime() - before);
  expect(passed >= 1500 * millisecond && passed < 1501 * millisecond,
         "main computed for 1,500,000 microseconds, and st_utime moved by %ld", passed);
}

KERNEL_CHECK("others run while one thread sleeps") {
  expecting("main to wake from a sleep of 20 ms");
  Micros ran_at = -1;
  spawn([&] { ran_at = simulation::now(); });
  st_usleep(20 * millisecond);
  expect(ran_at >= 0 && ran_at < 10 * millisecond,
         "a runnable thread did not run while main was in st_usleep");
}

KERNEL_CHECK("a sleep is never short, and not much too long") {
  expecting("main to wake from each of its sleeps");
  for (const Micros length : {20'000, 1, 999, 1500, 2'500'000}) sleep_exactly(length, "a sleep");
}

KERNEL_CHECK("with nothing to run, the kernel sleeps in Linux") {
  expecting("main to wake from a sleep of 50.5 ms");
  simulation::usage = {};
  sleep_exactly(50'500, "a sleep");
  const simulation::Usage used = simulation::usage;
  expect(used.looks < 100 || used.time_waiting < 49'000 || used.time_waiting > 50'000,
         "the kernel slept for %ld of 50,500 microseconds, and spun through the rest: a timeout "
         "in milliseconds must be rounded up",
         used.time_waiting);
  expect_no_spinning("during a sleep of 50.5 ms");
}

KERNEL_CHECK("a sleep counts from the moment of the call") {
  expecting("main to wake from each of its sleeps");
  sleep_exactly(30 * millisecond, "a sleep");
  simulation::compute(20 * millisecond);
  const Micros start = simulation::now();
  st_usleep(30 * millisecond);
  const Micros took = simulation::now() - start;
  expect(took < 9 * millisecond || took > 10 * millisecond + slack,
         "the clock is stale: the 20 ms that main computed for came off its next sleep of 30 ms");
  expect_lasted(start, 30 * millisecond, "a sleep that followed 20 ms of computing");
}

KERNEL_CHECK("sleepers wake earliest first, even when all are overdue") {
  expecting("five sleepers to wake");
  for (const bool overdue : {false, true}) {
    for (const char letter : {'c', 'a', 'e', 'b', 'd'}) {
      spawn([letter] {
        st_usleep((letter - 'a' + 1) * 10 * millisecond);
        note(letter);
      });
    }
    let_others_run();
    if (overdue) simulation::compute(100 * millisecond);
    sleep_exactly(100 * millisecond,
                  overdue ? "a sleep that began when others were overdue" : "a sleep among others");
    note('M');
  }
  expect_notes("abcdeMabcdeM",
               "a to e sleep for 10 to 50 ms and main for 100; then the same, but main computes "
               "past all five deadlines first");
}

KERNEL_CHECK("a signal does not cut a sleep short") {
  expecting("main to sleep on after a signal has made the wait in Linux fail with EINTR");
  simulation::after(10 * millisecond, simulation::send_signal);
  sleep_exactly(50 * millisecond, "a sleep in which a signal made the wait in Linux return");
}

KERNEL_CHECK("busy threads do not starve a sleeper") {
  expecting("a sleeper to wake while others yield");
  for (const int busy_threads : {1, 2}) {
    const Call& sleep = begin([] { return st_usleep(10 * millisecond); });
    sleep.expect_waiting("st_usleep");
    stay_busy_until(sleep.returned, busy_threads, "a thread that slept for 10 ms");
  }
}

KERNEL_CHECK("seeded programs that sleep run in Weft's order") { run_random_programs(3, 4); }
