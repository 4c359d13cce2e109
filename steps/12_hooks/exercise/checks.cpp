#include <fcntl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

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
void connect_ends(int flags = 0) {
  socketpair(AF_UNIX, SOCK_STREAM | flags, 0, ends);
  const timeval limit = {0, 50'000};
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

// How often this process has waited in the OS. On the virtual clock it never needs to.
long os_waits() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_nvcsw;
}

}  // namespace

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
  const ssize_t count = read_some();
  // Both, since a busy machine alone can make it slow, and a disk alone can make it wait.
  const bool blocked = os_waits() > waits && std::chrono::steady_clock::now() - before >= 45ms;
  expect(!blocked, "the real read was called with nothing to read, and blocked every thread");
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

CHECK("errors are libc's") {
  enable_hooks();
  expecting("a read from a descriptor that is not open returns at once");
  expect(read(999, buffer, 1) == -1 && errno == EBADF, "a bad descriptor must give -1 and EBADF");
}
