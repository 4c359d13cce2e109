// These use real pipes and sockets. They also listen in on the calls to epoll, to tell a report
// that never came from one that came and was mishandled.
#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <check_threads.hpp>
#include <weft/poll/poller.hpp>

using namespace check;
using namespace weft;

namespace {

constexpr Nanos ms = 1'000'000;

// What has passed between the answer and epoll.
struct Overheard {
  int sets = 0;
  int waits = 0;
  int last_timeout = 0;
  int longest_timeout = 0;           // that is right for the current wait; -1 for any
  std::uint32_t asked = 0;           // in the last epoll_ctl that succeeded
  std::uint64_t data = 0;            // likewise
  std::uint32_t reported = 0;        // in the last report
  int most_reports = 0;              // from one epoll_wait
  bool signal_in_next_wait = false;  // set by a check
} overheard;

struct Pair {
  int near, far;
};

Pair sockets() {
  int ends[2];
  expect(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0, "the check has no socket");
  return {ends[0], ends[1]};
}

// `near` is the end to read from.
Pair pipe_ends() {
  int ends[2];
  expect(pipe2(ends, O_NONBLOCK) == 0, "the check could not make a pipe");
  return {ends[0], ends[1]};
}

bool send_bytes(int fd) {
  static const char bytes[4096] = {};
  return write(fd, bytes, sizeof bytes) > 0;
}

void fill(int fd) {
  while (send_bytes(fd)) continue;
}

void drain(int fd) {
  for (char bytes[4096]; read(fd, bytes, sizeof bytes) > 0;) continue;
}

// Lets the idle thread ask epoll, and then lets the threads that it woke run.
void settle() {
  expecting("Poller::wait returns, and the threads that it woke run and unregister");
  for (int turn = 0; turn < 2; ++turn) sleep_for(std::chrono::seconds(0));
}

// A thread that waits once for `events` on `fd`, notes its name, and ends.
Thread& waiter(int fd, short events, const char* name = "waiter") {
  static pollfd next;
  next = {fd, events, 0};
  Thread& thread = start(name, [] {
    const pollfd wanted = next;
    const Status woken = wait_for_descriptors({&wanted, 1}, unknown_identity, never);
    expect(woken.error().code != EEXIST, "a second wait for a descriptor fails with EEXIST");
    expect(bool(woken), "a wait for a good descriptor fails: %s", woken.error().message().c_str());
    note_self();
  });
  settle();
  expect(is_parked(thread), "a thread was woken before what it waits for had happened");
  return thread;
}

// `story` says what happened to the descriptor, and who should have been woken.
void expect_woken(const Thread& thread, const char* story) {
  settle();
  if (has_ended(thread)) return;
  expect(overheard.asked != 0, "%s is not woken: no epoll_ctl has added a descriptor", story);
  expect(overheard.waits > 0, "%s is not woken: epoll_wait was never called", story);
  expect(overheard.data != 0, "%s is not woken: the `data` given to epoll_ctl is 0", story);
  fail("%s is not woken", story);
}

// Calls Poller::wait as the idle thread would on the real clock, and returns how long that took.
Nanos timed_wait(Nanos timeout) {
  overheard.longest_timeout = timeout == never ? -1 : static_cast<int>((timeout + ms - 1) / ms);
  expecting("Poller::wait returns when there is a report, or its timeout has passed");
  const auto before = std::chrono::steady_clock::now();
  idle.events->wait(timeout);
  overheard.longest_timeout = 0;
  return std::chrono::nanoseconds(std::chrono::steady_clock::now() - before).count();
}

}  // namespace

// These take the place of libc's.
extern "C" int epoll_create1(int flags) noexcept {
  ++overheard.sets;
  // The shipped poller has made one of its own.
  expect(overheard.sets <= 2, "a second epoll set is made; one must hold all the descriptors");
  return static_cast<int>(syscall(SYS_epoll_create1, flags));
}

extern "C" int epoll_create(int size) noexcept { return epoll_create1(size > 0 ? 0 : -1); }

extern "C" int epoll_ctl(int set, int operation, int fd, epoll_event* event) noexcept {
  const long result = syscall(SYS_epoll_ctl, set, operation, fd, event);
  if (result != 0 || operation == EPOLL_CTL_DEL) return static_cast<int>(result);
  overheard.asked = event->events;
  overheard.data = event->data.u64;
  return 0;
}

extern "C" int epoll_wait(int set, epoll_event* reports, int most, int timeout) {
  const int longest = overheard.longest_timeout;
  expect(longest < 0 || timeout >= 0, "epoll_wait is told to wait for ever, not for %d ms",
         longest);
  expect(longest != 0 || timeout != 1,
         "epoll_wait is told to wait for 1 ms, not for 0: a timeout of 0 only looks, so round up "
         "only when there is a part of a millisecond");
  expect(longest <= 0 || timeout < 1000 * longest,
         "epoll_wait is told to wait for %d ms, not for %d: `timeout` is in nanoseconds, and a "
         "millisecond has 1,000,000 of them",
         timeout, longest);
  expect(longest < 0 || timeout <= longest + (longest > 0),
         "epoll_wait is told to wait for %d ms, not for %d", timeout, longest);
  ++overheard.waits;
  overheard.last_timeout = timeout;
  if (std::exchange(overheard.signal_in_next_wait, false)) {
    errno = EINTR;
    return -1;
  }
  const int count = epoll_pwait(set, reports, most, timeout, nullptr);
  expect(count >= 0 || errno == EINTR || overheard.asked == 0, "epoll_wait fails: %s",
         Error{errno}.message().c_str());
  overheard.most_reports = std::max(overheard.most_reports, count);
  if (count > 0) overheard.reported = reports[count - 1].events;
  return count;
}

CHECK("a reader is woken when bytes come") {
  const Pair pair = pipe_ends();
  const Thread& reader = waiter(pair.near, POLLIN);
  expect(overheard.sets == 2, "no epoll set of your own has been made");
  expect(!overheard.asked || (overheard.asked & EPOLLIN), "epoll is not asked for EPOLLIN");
  send_bytes(pair.far);
  expect_woken(reader, "bytes came, but the thread that waits to read them");
  expect(reader.cause == Cause::descriptor, "the reader must be woken with Cause::descriptor");
}

CHECK("a writer is woken when there is room") {
  const Pair pair = pipe_ends();
  fill(pair.far);
  const Thread& writer = waiter(pair.far, POLLOUT);
  expect(overheard.asked & EPOLLOUT,
         "a thread waits to write, but epoll is not asked for EPOLLOUT");
  drain(pair.near);
  expect_woken(writer, "there is room, but the thread that waits to write");
}

CHECK("a descriptor can be waited for again") {
  const Pair pair = pipe_ends();
  for (int round = 0; round < 3; ++round) {
    const Thread& reader = waiter(pair.near, POLLIN);
    send_bytes(pair.far);
    expect_woken(reader, "bytes came again, but the thread that waits for them");
    drain(pair.near);
  }
}

CHECK("a thread is woken only for what it asked for") {
  const Pair pair = sockets();
  fill(pair.near);
  const Thread& writer = waiter(pair.near, POLLOUT);
  const Thread& reader = waiter(pair.near, POLLIN);
  const Thread& stranger = waiter(pipe_ends().near, POLLIN);
  send_bytes(pair.far);
  settle();
  expect(is_parked(stranger), "a thread that waits for another descriptor was woken");
  expect(is_parked(writer), "a writer was woken although its descriptor is only readable");
  expect_woken(reader, "bytes came, but a reader who waits behind a writer");
}

CHECK("every reader of a descriptor is woken, oldest first") {
  const Pair pair = pipe_ends();
  waiter(pair.near, POLLIN, "A");
  waiter(pair.near, POLLIN, "B");
  send_bytes(pair.far);
  settle();
  expect(!noted("A") && !noted("B"),
         "only one of two readers was woken, and epoll will not report these bytes again");
  expect(noted("AB"), "two readers should be woken in the order AB, but it was \"%s\"", notes());
}

CHECK("a report may have several events") {
  const Pair pair = sockets();
  fill(pair.near);
  const Thread& reader = waiter(pair.near, POLLIN);
  const Thread& writer = waiter(pair.near, POLLOUT);
  drain(pair.far);
  send_bytes(pair.far);
  expect_woken(reader, "the socket became readable and writable in one report, but its reader");
  expect_woken(writer, "the socket became readable and writable in one report, but its writer");
}

CHECK("a descriptor is still watched after a report") {
  const Pair pair = sockets();
  fill(pair.near);
  const Thread& reader = waiter(pair.near, POLLIN);
  const Thread& writer = waiter(pair.near, POLLOUT);
  send_bytes(pair.far);
  expect_woken(reader, "bytes came, but a reader who waits beside a writer");
  overheard.reported = 0;
  drain(pair.far);
  settle();
  expect(overheard.reported != 0 || !(overheard.asked & EPOLLONESHOT),
         "after the report for a reader, EPOLLONESHOT silences the descriptor, although a writer "
         "still waits for it");
  expect_woken(writer, "after a report for its reader the socket has room, but its writer");
}

CHECK("a thread may ask for several events") {
  const Pair pair = sockets();
  fill(pair.near);
  const Thread& either = waiter(pair.near, POLLIN | POLLOUT);
  send_bytes(pair.far);
  settle();
  expect(has_ended(either) || !(overheard.reported & EPOLLIN),
         "epoll reported EPOLLIN, but a thread that waits for POLLIN or POLLOUT is not woken: any "
         "one of the events that it asked for is enough");
  expect_woken(either, "bytes came, but a thread that waits for POLLIN or POLLOUT");
}

CHECK("a hang-up wakes a reader") {
  const Pair pair = pipe_ends();
  const Thread& reader = waiter(pair.near, POLLIN);
  close(pair.far);
  expect_woken(reader, "the other end hung up (EPOLLHUP), but the reader");
}

CHECK("an error wakes a writer") {
  const Pair pair = pipe_ends();
  fill(pair.far);
  const Thread& writer = waiter(pair.far, POLLOUT);
  close(pair.near);
  expect_woken(writer, "the pipe broke (EPOLLERR), but the writer");
}

CHECK("every report is dispatched") {
  const Pair pairs[] = {pipe_ends(), pipe_ends()};
  const Thread* readers[] = {&waiter(pairs[0].near, POLLIN), &waiter(pairs[1].near, POLLIN)};
  for (const Pair& pair : pairs) send_bytes(pair.far);
  settle();
  for (const Thread* reader : readers) {
    expect(has_ended(*reader) || overheard.most_reports < 2,
           "two descriptors became readable together, and one epoll_wait gave both reports, but "
           "only one reader is woken: dispatch each element of the array that it filled");
    expect_woken(*reader, "two descriptors became readable together, but the reader of one");
  }
}

CHECK("a number that is closed and reused works") {
  for (int use = 0; use < 2; ++use) {
    const Pair pair = pipe_ends();
    const Thread& reader = waiter(pair.near, POLLIN);
    send_bytes(pair.far);
    expect_woken(reader, "a new pipe has the number of one that was closed, and its reader");
    forget_descriptor(pair.near);
    close(pair.near);
    close(pair.far);
  }
}

CHECK("epoll's refusal is passed on") {
  const pollfd wanted = {999, POLLIN, 0};
  const Status woken = wait_for_descriptors({&wanted, 1}, unknown_identity, 0);
  expect(woken.error().code == EBADF,
         "epoll_ctl refuses a descriptor that is not open, but tell_epoll does not return EBADF");
}

CHECK("a wait lasts for its timeout") {
  waiter(pipe_ends().near, POLLIN);
  for (const Nanos timeout : {3 * ms, ms / 2, 2 * ms - 1}) {
    const Nanos took = timed_wait(timeout);
    expect(took >= timeout && overheard.last_timeout * ms >= timeout,
           "a wait of %ld ns ends early: epoll_wait is given %d ms", timeout,
           overheard.last_timeout);
  }
}

CHECK("a wait with no limit lasts until there is a report") {
  const int timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK);  // readable when it rings
  const Thread& reader = waiter(timer, POLLIN);
  const itimerspec soon = {{}, {0, 5 * ms}};
  timerfd_settime(timer, 0, &soon, nullptr);
  timed_wait(never);
  expect(!is_parked(reader) && overheard.last_timeout < 0,
         "for a timeout of `never`, epoll_wait is given %d ms", overheard.last_timeout);
}

CHECK("a descriptor that stays ready lets the idle thread sleep") {
  const Pair pair = pipe_ends();
  waiter(pipe_ends().near, POLLIN);
  waiter(pair.near, POLLIN);
  send_bytes(pair.far);
  settle();
  overheard.reported = 0;
  timed_wait(0);
  expect(overheard.reported == 0,
         "unread bytes are reported at every wait (level-triggered), so the idle thread spins");
}

CHECK("a signal wakes nobody") {
  const Thread& reader = waiter(pipe_ends().near, POLLIN);
  overheard.signal_in_next_wait = true;
  expecting("Poller::wait returns after epoll_wait has given -1 and EINTR");
  idle.events->wait(0);
  expect(is_parked(reader), "epoll_wait gave -1 and EINTR, and a thread was woken");
}
