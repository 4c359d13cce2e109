#include <waiting.hpp>

using namespace check;

KERNEL_CHECK("setting the date does not disturb a sleeper") {
  expecting("main to wake from a sleep during which the date was set");
  simulation::after(10 * millisecond, simulation::set_date_forward, -3600);
  sleep_exactly(50 * millisecond, "a sleep during which the date was set back by an hour");
}

KERNEL_CHECK("a sleep of zero lets the others go first") {
  expecting("main to come back from st_usleep(0)");
  spawn([] { note('a'); });
  st_usleep(0);
  note('M');
  expect_notes("aM", "a is runnable, and main calls st_usleep(0) before it notes");
}

KERNEL_CHECK("very long sleeps do not overflow") {
  expecting("main to wake after 72 minutes");
  const Call& endless = begin([] { return st_usleep(no_timeout); });
  const Call& year = begin([] { return st_usleep(365 * 86'400 * second); });
  sleep_exactly(72 * 60 * second, "a sleep of 72 minutes, which is over 2^32 microseconds,");
  endless.expect_waiting("st_usleep(ST_UTIME_NO_TIMEOUT)");
  year.expect_waiting("a sleep of a year");
}

KERNEL_CHECK("the program lasts as long as a sleeper, and no longer") {
  spawn([] {
    st_usleep(20 * millisecond);
    note('a');
  });
  end_main_and_expect("a");
}

KERNEL_CHECK("more seeded programs that sleep") { run_random_programs(3, 20); }
