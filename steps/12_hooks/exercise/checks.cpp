#include <fcntl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <ctime>

#include <check_threads.hpp>
#include <weft/hooks/hooks.hpp>
#include <weft/timer/wait.hpp>

using namespace check;
using namespace weft;
using namespace std::chrono_literals;

namespace {

int ends[2];
char buffer[16];

// With a timeout, so that a read which blocks the whole program still comes back to be told so.
void connect_ends(int flags = 0, timeval limit = {0, 50'000}) {
  socketpair(AF_UNIX, SOCK_STREAM | flags, 0, ends);
  setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
}

void send_hello() { expect(write(ends[1], "hello", 5) == 5, "the check could not write"); }

void send_hello_later() {
  start("writer", [] {
    sleep_for(10ms);
    expect(!(fcntl(ends[0], F_GETFL) & O_NONBLOCK),
           "O_NONBLOCK is set behind the program's back, where others can see it");
    send_hello();
  });
}

ssize_t read_some() { return read(ends[0], buffer, sizeof buffer); }

void expect_error(ssize_t count, int code, const char* what) {
  const int got = errno;
  expect(count == -1, "%s must give -1, not %zd", what, count);
  expect(got == code, "%s must give %s, not %s", what, strerrorname_np(code), strerrorname_np(got));
}

// How often this process has waited in the OS. On the virtual clock it never needs to.
long os_waits() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_nvcsw;
}

// A read from a socket has blocked every thread. Whether one from a pipe does too narrows it down.
[[noreturn]] void explain_blocking() {
  expect(pipe(ends) == 0, "the check could not make a pipe");
  std::signal(SIGUSR1, [](int) { send_hello(); });  // ends the read if this one blocks as well
  sigevent event = {};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = SIGUSR1;
  timer_t timer = {};
  const itimerspec soon = {{}, {0, 200'000'000}};
  if (timer_create(CLOCK_MONOTONIC, &event, &timer) == 0) {
    timer_settime(timer, 0, &soon, nullptr);
    const std::uint64_t switches = scheduler.switches;
    read_some();
    expect(scheduler.switches == switches,
           "a read parks on a pipe, but on a socket it goes to libc and blocks every thread; this "
           "one differs in being O_RDWR, not O_RDONLY, and in having SO_RCVTIMEO");
  }
  fail("the real read was called with nothing to read, and blocked every thread");
}

}  // namespace

// This takes the place of libc's, to see what it is given.
extern "C" int getsockopt(int fd, int level, int option, void* value, socklen_t* length) noexcept {
  if (level == SOL_SOCKET && option == SO_RCVTIMEO && length) {
    expect(*length >= sizeof(timeval),
           "getsockopt is told that there is room for %u bytes, so it cannot give the whole "
           "timeout: `length` must start as the size of a timeval",
           *length);
  }
  return static_cast<int>(syscall(SYS_getsockopt, fd, level, option, value, length));
}

CHECK("bytes that are there are read at once") {
  connect_ends();
  send_hello();
  expecting("the hook reads with libc().read, and returns");
  for (const bool hooked : {false, true}) {
    enable_hooks(hooked);
    expect(read(ends[0], buffer, 2) == 2, "read does not return the number of bytes");
    expect(scheduler.switches == 0, "the hook waits although bytes have come");
  }
}

CHECK("a thread without hooks goes straight to libc") {
  connect_ends();
  this_thread();
  read_some();
  expect(scheduler.switches == 0, "a thread that did not enable hooks was parked");
}

CHECK("a read that would block parks only its own thread") {
  connect_ends();
  enable_hooks();
  send_hello_later();
  expecting("the hook parks its thread until there are data");
  const long waits = os_waits();
  const auto before = std::chrono::steady_clock::now();
  errno = EDOM;
  const ssize_t count = read_some();
  const bool errno_is_stale = count == -1 && errno == EDOM;
  // Both, since a busy machine alone can make it slow, and a disk alone can make it wait.
  const bool blocked = os_waits() > waits && std::chrono::steady_clock::now() - before >= 45ms;
  if (blocked) explain_blocking();
  expect(!errno_is_stale,
         "read gives -1 with an old errno: a -1 of yours does not set it, and retry waits only "
         "after EAGAIN");
  expect(scheduler.switches > 0, "read returns without waiting, but the descriptor is blocking");
  expect(count == 5, "after the wait, read gave %zd instead of the 5 bytes that came", count);
}

CHECK("a non-blocking descriptor stays non-blocking") {
  connect_ends(SOCK_NONBLOCK);
  enable_hooks();
  const ssize_t count = read_some();
  expect(scheduler.switches == 0, "the program asked for O_NONBLOCK, but the hook waits");
  expect(count == -1 && errno == EAGAIN, "with nothing to read it must give -1 and EAGAIN");
}

CHECK("the socket's timeout works as it does in libc") {
  connect_ends();
  enable_hooks();
  start("watchdog", [] {
    sleep_for(1s);
    fail("SO_RCVTIMEO is ignored: a read with a timeout of 50 ms has waited for a second");
  });
  const ssize_t count = read_some();
  expect(count == -1 && errno != ETIME, "a read that times out gives EAGAIN in libc, not ETIME");
  expect(errno == EAGAIN && now() >= 50'000'000, "a read must give EAGAIN when its time is up");
}

CHECK("a timeout has seconds as well as microseconds") {
  connect_ends(0, {2, 0});
  enable_hooks();
  start("watchdog", [] {
    sleep_for(1h);
    fail("a read with a timeout of 2 s has waited for an hour");
  });
  read_some();
  expect(now() / 1'000'000 == 2000, "a read with a timeout of 2 s took %ld ms", now() / 1'000'000);
}

CHECK("a socket with no timeout waits for as long as it takes") {
  connect_ends(0, {});
  enable_hooks();
  start("writer", [] { sleep_for(1h), send_hello(); });
  expect(read_some() == 5, "SO_RCVTIMEO is zero, which means no limit, but read gave up");
}

CHECK("it works on a pipe too") {
  expect(pipe(ends) == 0, "the check could not make a pipe");
  enable_hooks();
  send_hello_later();
  expecting("other threads run while one reads from an empty pipe");
  const ssize_t count = read_some();
  expect(count >= 0 || errno != ENOTSOCK, "recv works only on sockets, but read on any descriptor");
  expect(count == 5, "read gave %zd instead of the 5 bytes that came", count);
  close(ends[1]);
  expecting("at the end of the file, read returns");
  expect(read_some() == 0, "at the end of the file, read must give 0");
}

CHECK("an interrupt ends the wait") {
  connect_ends();
  enable_hooks();
  start("interrupter", [] { interrupt(scheduler.primordial); });
  expect_error(read_some(), EINTR, "a read that is interrupted");
}

CHECK("an error that comes during the wait is passed on") {
  connect_ends();
  enable_hooks();
  expect(write(ends[0], "x", 1) == 1, "the check could not write");
  start("peer", [] { close(ends[1]); });  // with a byte unread, which resets the connection
  expect_error(read_some(), ECONNRESET, "a read from a connection that is reset");
}

CHECK("a read of no bytes does not wait") {
  expect(pipe(ends) == 0, "the check could not make a pipe");
  enable_hooks();
  start("watchdog", [] { fail("a read of 0 bytes returns at once in libc, but the hook waits"); });
  expect(read(ends[0], buffer, 0) == 0, "a read of 0 bytes must give 0");
}

CHECK("a descriptor that is not open for reading does not wait") {
  expect(pipe(ends) == 0, "the check could not make a pipe");
  enable_hooks();
  start("watchdog", [] { fail("the hook waits to read from the writing end of a pipe"); });
  expect_error(read(ends[1], buffer, 1), EBADF, "a read from the writing end of a pipe");
}

CHECK("a descriptor that is not open is refused") {
  enable_hooks();
  expecting("a read from a descriptor that is not open returns at once");
  expect_error(read(999, buffer, 1), EBADF, "a read from a descriptor that is not open");
}
