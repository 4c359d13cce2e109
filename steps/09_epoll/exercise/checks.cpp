#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <check_threads.hpp>
#include <weft/poll/poller.hpp>

using namespace check;
using namespace weft;

namespace {

struct Pair {
  int near, far;
};

Pair sockets() {
  int ends[2];
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends);
  return {ends[0], ends[1]};
}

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

// Lets the idle thread ask epoll, and then lets the threads that it woke run.
void settle() {
  expecting("dispatch returns, and the threads that it woke run");
  sleep_for(std::chrono::seconds(0));
  yield();
}

const Identity identity = new_identity();

// A thread that waits once for `events` on `fd`, and then ends.
Thread& waiter(int fd, short events) {
  static pollfd next;
  next = {fd, events, 0};
  Thread& thread = start("waiter", [] {
    const pollfd wanted = next;
    wait_for_descriptors({&wanted, 1}, identity, never);
  });
  settle();
  return thread;
}

}  // namespace

CHECK("a reader is woken when bytes come") {
  const Pair pair = sockets();
  const Thread& reader = waiter(pair.near, POLLIN);
  send_bytes(pair.far);
  settle();
  expect(has_ended(reader), "bytes came, but the thread that waits to read them is not woken");
  expect(reader.cause == Cause::descriptor, "the reader must be woken with Cause::descriptor");
}

CHECK("a writer is woken when there is room") {
  const Pair pair = pipe_ends();
  fill(pair.far);
  const Thread& writer = waiter(pair.far, POLLOUT);
  for (char bytes[4096]; read(pair.near, bytes, sizeof bytes) > 0;) continue;
  settle();
  expect(has_ended(writer), "there is room, but the thread that waits to write is not woken");
}

CHECK("a thread is woken only for what it asked for") {
  const Pair pair = sockets();
  fill(pair.near);
  const Thread& writer = waiter(pair.near, POLLOUT);
  const Thread& reader = waiter(pair.near, POLLIN);
  const Thread& stranger = waiter(sockets().near, POLLIN);
  send_bytes(pair.far);
  settle();
  expect(is_parked(stranger), "a thread that waits for another descriptor was woken");
  expect(is_parked(writer), "a writer was woken although its descriptor is only readable");
  expect(has_ended(reader), "only the first waiter is looked at; the reader behind it sleeps on");
}

CHECK("every reader of a descriptor is woken, oldest first") {
  const Pair pair = sockets();
  const Thread* readers[] = {&waiter(pair.near, POLLIN), &waiter(pair.near, POLLIN)};
  send_bytes(pair.far);
  static const Thread* first_to_run;
  set_switch_in_callback([] { first_to_run = first_to_run ? first_to_run : &this_thread(); });
  settle();
  expect(has_ended(*readers[0]) && has_ended(*readers[1]),
         "only one of two readers was woken, and epoll will not report these bytes again");
  expect(first_to_run == readers[0], "the newest waiter was woken first");
}

CHECK("a hang-up wakes a reader") {
  const Pair pair = pipe_ends();
  const Thread& reader = waiter(pair.near, POLLIN);
  close(pair.far);
  settle();
  expect(has_ended(reader), "the other end hung up (EPOLLHUP), but the reader waits for ever");
}

CHECK("an error wakes a writer") {
  const Pair pair = pipe_ends();
  fill(pair.far);
  const Thread& writer = waiter(pair.far, POLLOUT);
  close(pair.near);
  settle();
  expect(has_ended(writer), "the pipe broke (EPOLLERR), but the writer waits for ever");
}

CHECK("an event with no waiter is remembered") {
  const Pair pair = sockets();
  waiter(pair.near, POLLIN);
  waiter(sockets().near, POLLIN);  // keeps the idle thread asking epoll
  send_bytes(pair.far);
  settle();
  note_drained(pair.near, identity, true);
  send_bytes(pair.far);
  expecting("dispatch returns when nobody waits for the event");
  sleep_for(std::chrono::seconds(0));
  expect(!is_drained(pair.near, identity),
         "`drained` is still set after bytes came, so the next read would not even try");
  close(pair.far);
  settle();
  note_drained(pair.near, identity, true);
  expect(!is_drained(pair.near, identity),
         "`irregular` is not set by a hang-up, so a read would miss the end of the file");
}
