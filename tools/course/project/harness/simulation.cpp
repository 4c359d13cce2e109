// Takes the place of every function of libc that tells the time or waits for it.
#include <simulation.hpp>

#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdarg>
#include <map>

#include <kernel_check.hpp>

// NOLINTBEGIN(bugprone-reserved-identifier): the linker fixes these names
extern "C" long __real_syscall(long number, ...);

namespace simulation {
namespace {

using Nanos = std::int64_t;
constexpr Nanos never = INT64_MAX, one_micro = 1000, one_milli = 1'000'000;
constexpr Nanos one_second = 1'000'000'000;
constexpr Nanos uptime = 1'000'000 * one_second;  // more microseconds than 32 bits hold
constexpr int most_calls = 200'000;

Nanos elapsed = 0;
Nanos date = 1'700'000'000 * one_second;
bool signalled = false;
int real_patience = 0;  // in milliseconds

struct Event {
  void (*action)(int);
  int argument;
};
std::multimap<Nanos, Event> events;
std::map<int, clockid_t> timer_clocks;  // of each timerfd

Nanos from_timespec(const timespec* time) {
  if (!time || time->tv_sec >= never / one_second / 2) return never;
  return time->tv_sec * one_second + time->tv_nsec;
}

Nanos from_milliseconds(int time) { return time < 0 ? never : time * one_milli; }
timespec to_timespec(Nanos time) { return {time / one_second, time % one_second}; }

bool is_invalid(const timespec* time) {
  return time && (time->tv_sec < 0 || time->tv_nsec < 0 || time->tv_nsec >= one_second);
}

int fail_with(int code) {
  errno = code;
  return -1;
}

Nanos time_on(clockid_t clock) {
  const bool is_date = clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE;
  return elapsed + (is_date ? date : uptime);
}

Nanos time_until(clockid_t clock, const timespec* time) {
  return std::max<Nanos>(from_timespec(time) - time_on(clock), 0);
}

// Each call takes a little time, or a kernel that watches the clock would see it stand still.
void count_call(int& counter) {
  static int calls = 0;
  if (++calls > most_calls) check::give_up("it spins, asking Linux for news again and again");
  ++counter;
  elapsed += one_micro;
  while (!events.empty() && events.begin()->first <= elapsed) {
    const Event event = events.extract(events.begin()).mapped();
    event.action(event.argument);
  }
}

Nanos read_clock(clockid_t clock) {
  count_call(usage.clock_readings);
  const bool is_coarse = clock == CLOCK_MONOTONIC_COARSE || clock == CLOCK_REALTIME_COARSE;
  return time_on(clock) - (is_coarse ? elapsed % (4 * one_milli) : 0);
}

// `look(milliseconds)` makes the real system call, and returns its count of ready descriptors.
template <class Look>
int wait(Nanos timeout, Look look) {
  const Nanos end = timeout == never ? never : elapsed + timeout;
  signalled = false;
  int ready = look(timeout == 0 ? 0 : real_patience);
  if (ready != 0 || timeout == 0) count_call(usage.looks);
  while (ready == 0 && elapsed < end) {
    const Nanos next = std::min(end, events.empty() ? never : events.begin()->first);
    if (next == never) check::give_up("it waits in Linux with no timeout, and nothing will come");
    usage.time_waiting += (next - elapsed) / one_micro;
    elapsed = std::max(elapsed, next);
    count_call(usage.waits);
    ready = signalled ? fail_with(EINTR) : look(0);
  }
  return ready;
}

int sleep_for(Nanos time) {
  return wait(time, [](int) { return 0; });
}

int wait_for_epoll(int epoll, epoll_event* ready, int most, Nanos timeout) {
  return wait(timeout, [&](int patience) {
    return static_cast<int>(__real_syscall(SYS_epoll_pwait, epoll, ready, most, patience, 0L, 8L));
  });
}

int wait_for_poll(pollfd* wanted, nfds_t count, Nanos timeout) {
  return wait(timeout, [&](int patience) {
    timespec time = to_timespec(from_milliseconds(patience));
    return static_cast<int>(__real_syscall(SYS_ppoll, wanted, count, &time, 0L, 8L));
  });
}

int wait_for_select(int count, std::array<fd_set*, 3> sets, Nanos timeout) {
  fd_set wanted[3];  // each look clears the sets
  for (int i = 0; i < 3; ++i) wanted[i] = sets[i] ? *sets[i] : fd_set{};
  return wait(timeout, [&](int patience) {
    for (int i = 0; i < 3; ++i) {
      if (sets[i]) *sets[i] = wanted[i];
    }
    timespec time = to_timespec(from_milliseconds(patience));
    return static_cast<int>(
        __real_syscall(SYS_pselect6, count, sets[0], sets[1], sets[2], &time, 0L));
  });
}

void expire_timer(int fd) { eventfd_write(fd, 1); }

}  // namespace

Micros now() { return elapsed / one_micro; }
void compute(Micros time) { elapsed += time * one_micro; }
void send_signal(int /*unused*/) { signalled = true; }
void set_date_forward(int seconds) { date += seconds * one_second; }
void allow_for_tcp() { real_patience = 3000; }

void after(Micros time, void (*action)(int), int argument) {
  events.insert({elapsed + time * one_micro, {action, argument}});
}

}  // namespace simulation

using namespace simulation;

extern "C" {

int clock_gettime(clockid_t clock, timespec* time) {
  *time = to_timespec(read_clock(clock));
  return 0;
}

int gettimeofday(timeval* time, void* /*zone*/) {
  const Nanos reading = read_clock(CLOCK_REALTIME);
  *time = {reading / one_second, reading % one_second / one_micro};
  return 0;
}

int nanosleep(const timespec* time, timespec* left) {
  if (is_invalid(time)) return fail_with(EINVAL);
  const Nanos length = from_timespec(time), start = elapsed;
  if (sleep_for(length) == 0) return 0;
  if (left) *left = to_timespec(std::max<Nanos>(length - (elapsed - start), 0));
  return -1;
}

int clock_nanosleep(clockid_t clock, int flags, const timespec* time, timespec* left) {
  if (is_invalid(time)) return EINVAL;
  const int result =
      flags & TIMER_ABSTIME ? sleep_for(time_until(clock, time)) : nanosleep(time, left);
  return result == 0 ? 0 : errno;
}

int usleep(useconds_t time) { return sleep_for(time * one_micro); }
unsigned sleep(unsigned time) { return sleep_for(time * one_second) == 0 ? 0 : 1; }
int pause() { return sleep_for(never); }

int poll(pollfd* wanted, nfds_t count, int timeout) {
  return wait_for_poll(wanted, count, from_milliseconds(timeout));
}

int ppoll(pollfd* wanted, nfds_t count, const timespec* timeout, const sigset_t* /*mask*/) {
  if (is_invalid(timeout)) return fail_with(EINVAL);
  return wait_for_poll(wanted, count, from_timespec(timeout));
}

int select(int count, fd_set* reads, fd_set* writes, fd_set* errors, timeval* timeout) {
  const Nanos time = timeout ? timeout->tv_sec * one_second + timeout->tv_usec * one_micro : never;
  return time < 0 ? fail_with(EINVAL) : wait_for_select(count, {reads, writes, errors}, time);
}

int pselect(int count, fd_set* reads, fd_set* writes, fd_set* errors, const timespec* timeout,
            const sigset_t* /*mask*/) {
  if (is_invalid(timeout)) return fail_with(EINVAL);
  return wait_for_select(count, {reads, writes, errors}, from_timespec(timeout));
}

int epoll_wait(int epoll, epoll_event* ready, int most, int timeout) {
  return wait_for_epoll(epoll, ready, most, from_milliseconds(timeout));
}

int epoll_pwait(int epoll, epoll_event* ready, int most, int timeout, const sigset_t* /*mask*/) {
  return epoll_wait(epoll, ready, most, timeout);
}

int epoll_pwait2(int epoll, epoll_event* ready, int most, const timespec* timeout,
                 const sigset_t* /*mask*/) {
  if (is_invalid(timeout)) return fail_with(EINVAL);
  return wait_for_epoll(epoll, ready, most, from_timespec(timeout));
}

// Weft, and so a kernel that follows it, reaches epoll_pwait2 this way: older libcs lack it.
long __wrap_syscall(long number, long a, void* b, long c, void* d, long e, long f) {
  if (number != SYS_epoll_pwait2) return __real_syscall(number, a, b, c, d, e, f);
  return epoll_pwait2(static_cast<int>(a), static_cast<epoll_event*>(b), static_cast<int>(c),
                      static_cast<timespec*>(d), nullptr);
}

// An eventfd reads and polls as a timerfd does.
int timerfd_create(clockid_t clock, int /*flags*/) {
  const int fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
  timer_clocks[fd] = clock;
  return fd;
}

int timerfd_settime(int fd, int flags, const itimerspec* setting, itimerspec* /*old*/) {
  const timespec* time = &setting->it_value;
  if (is_invalid(time)) return fail_with(EINVAL);
  std::erase_if(events, [&](const auto& entry) {
    return entry.second.action == expire_timer && entry.second.argument == fd;
  });
  eventfd_t expiries = 0;
  eventfd_read(fd, &expiries);
  if (from_timespec(time) == 0 || from_timespec(time) == never) return 0;
  const Nanos left =
      flags & TFD_TIMER_ABSTIME ? time_until(timer_clocks[fd], time) : from_timespec(time);
  events.insert({elapsed + left, {expire_timer, fd}});
  return 0;
}
}
// NOLINTEND(bugprone-reserved-identifier)
