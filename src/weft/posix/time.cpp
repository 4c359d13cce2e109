// Sleeps, and clocks that keep virtual time when Weft does.
#include <sched.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <random>

#include <weft/posix/call.hpp>

namespace weft::posix {
namespace {

// The date is always the same, so that a program which seeds rand() from it repeats too.
constexpr Nanos virtual_epoch = 1'700'000'000 * one_second;

Nanos nanos_of(const timespec& time) {
  constexpr time_t most = never / one_second / 2;
  return std::clamp(time.tv_sec, -most, most) * one_second + time.tv_nsec;
}

Nanos time_on(clockid_t clock) {
  const bool is_date = clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE;
  return clock_is_virtual() ? virtual_time + is_date * virtual_epoch : read_clock(clock);
}

// Looking at the clock takes time, or a thread that watches it would never see it move.
Nanos look_at(clockid_t clock, Site site) {
  const Call call(site, nullptr);
  return time_on(clock);
}

int sleep_to(Nanos deadline, Nanos length, Site site) {
  const Call call(site, nullptr);
  if (length == 0 && deadline == 0) return yield(), 0;
  call.wait(Reason::sleep, nullptr, deadline != 0 ? deadline : now() + length);
  return 0;
}

}  // namespace

Nanos deadline_of(clockid_t clock, const timespec* time) {
  const Call call(nullptr);
  return time ? now() + std::max<Nanos>(nanos_of(*time) - time_on(clock), 1) : never;
}

WEFT_POSIX int clock_gettime(clockid_t clock, timespec* time) noexcept {
  if (!in_program || !clock_is_virtual()) return WEFT_LIBC(clock_gettime)(clock, time);
  as_timespec(look_at(clock, WEFT_CALLER), *time);
  return 0;
}
WEFT_POSIX int gettimeofday(timeval* time, void* /*zone*/) noexcept {
  const Nanos date = look_at(CLOCK_REALTIME, WEFT_CALLER);
  *time = {date / one_second, date % one_second / 1000};
  return 0;
}
WEFT_POSIX time_t time(time_t* copy) noexcept {
  const time_t date = look_at(CLOCK_REALTIME, WEFT_CALLER) / one_second;
  return copy ? *copy = date : date;
}
WEFT_POSIX clock_t clock() noexcept {
  return look_at(CLOCK_PROCESS_CPUTIME_ID, WEFT_CALLER) / (one_second / CLOCKS_PER_SEC);
}

WEFT_POSIX int sched_yield() noexcept { return sleep_to(0, 0, WEFT_CALLER); }
WEFT_POSIX unsigned sleep(unsigned seconds) {
  return sleep_to(0, seconds * one_second, WEFT_CALLER);
}
WEFT_POSIX int usleep(useconds_t micros) { return sleep_to(0, Nanos{micros} * 1000, WEFT_CALLER); }
WEFT_POSIX int clock_nanosleep(clockid_t clock, int flags, const timespec* time,
                               timespec* /*left*/) {
  if (time->tv_sec < 0 || time->tv_nsec < 0 || time->tv_nsec >= one_second) return EINVAL;
  return sleep_to(flags & TIMER_ABSTIME ? deadline_of(clock, time) : 0, nanos_of(*time),
                  WEFT_CALLER);
}
WEFT_POSIX int nanosleep(const timespec* time, timespec* /*left*/) {
  if (time->tv_sec < 0 || time->tv_nsec < 0 || time->tv_nsec >= one_second) return as_errno(EINVAL);
  return sleep_to(0, nanos_of(*time), WEFT_CALLER);
}

}  // namespace weft::posix

// On the virtual clock a run must repeat, so std::random_device gives the same numbers each time.
[[gnu::weak]] std::random_device::result_type std::random_device::_M_getval() {
  static std::minstd_rand numbers(weft::clock_is_virtual() ? 1 : weft::coarse_now());
  return numbers() << 1 ^ numbers();
}
