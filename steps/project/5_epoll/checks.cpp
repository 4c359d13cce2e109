// Milestone 5.
#include <fcntl.h>

#include <descriptors.hpp>

using namespace check;

KERNEL_CHECK("opening makes a descriptor non-blocking, and closing closes it") {
  expecting("a socket to be opened and closed");
  const Channel channel = socket_channel();
  expect(st_netfd_fileno(channel.fd) == channel.number, "st_netfd_fileno gives %d, not %d",
         st_netfd_fileno(channel.fd), channel.number);
  expect(st_netfd_close(channel.fd) == 0, "st_netfd_close did not return 0");
  expect(fcntl(channel.number, F_GETFD) < 0, "st_netfd_close left the descriptor open");
}

KERNEL_CHECK("a thread waits for its own descriptor while others run") {
  expecting("main to run and sleep while two threads wait for sockets");
  const Channel busy = socket_channel(), quiet = socket_channel();
  const Call &woken = begin_poll(busy, POLLIN), &left = begin_poll(quiet, POLLIN);
  sleep_exactly(20 * millisecond, "a sleep while others wait for sockets");
  woken.expect_waiting("st_netfd_poll for POLLIN, with nothing to read");
  send_byte(busy.far);
  let_idle_run();
  woken.expect_result(0, "st_netfd_poll for POLLIN, after a byte has come");
  left.expect_waiting("st_netfd_poll, after a byte has come on another socket");
}

KERNEL_CHECK("with only a descriptor to wait for, the kernel sleeps in Linux") {
  expecting("main to be woken by a byte that comes from outside after 200 ms");
  const Channel channel = socket_channel();
  simulation::after(100 * millisecond, simulation::send_signal);
  simulation::after(200 * millisecond, send_byte, channel.far);
  simulation::usage = {};
  const Micros start = simulation::now();
  const int result = st_netfd_poll(channel.fd, POLLIN, no_timeout);
  expect(result == 0, "st_netfd_poll: expected 0, but it returned %d, with errno %d", result,
         errno);
  expect_lasted(start, 200 * millisecond,
                "a wait for a byte from outside, with a signal half way,");
  expect_no_spinning("while its only thread waits for a socket");
}

KERNEL_CHECK("a wait for a descriptor can time out") {
  expecting("st_netfd_poll to time out");
  const Call& poll = begin_poll(socket_channel(), POLLIN, 20 * millisecond);
  const Call& glance = begin_poll(socket_channel(), POLLIN, 0);
  st_usleep(40 * millisecond);
  poll.expect_timeout(20 * millisecond, "st_netfd_poll on a silent socket");
  glance.expect_timeout(0, "st_netfd_poll on a silent socket, with a timeout of 0");
}

KERNEL_CHECK("a descriptor is ready for as long as it has bytes") {
  expecting("st_netfd_poll to return for a byte that is there already");
  const Channel channel = socket_channel();
  send_byte(channel.far);
  for (const char* what : {"st_netfd_poll, for a byte that came before the call",
                           "a second st_netfd_poll, for a byte that is still unread"}) {
    let_idle_run();
    const Call& poll = begin_poll(channel, POLLIN);
    let_idle_run();
    poll.expect_result(0, what);
  }
  drain(channel.number);
  const Call& poll = begin_poll(channel, POLLIN);
  let_idle_run();
  poll.expect_waiting("st_netfd_poll, after the byte has been read");
}

KERNEL_CHECK("a ready descriptor that nobody waits for costs nothing") {
  expecting("main to wake from a sleep while a socket has an unread byte");
  const Channel channel = socket_channel();
  begin_poll(socket_channel(), POLLIN);  // so that the kernel has a reason to use epoll
  const Call& poll = begin_poll(channel, POLLIN);
  send_byte(channel.far);
  let_idle_run();
  poll.expect_result(0, "st_netfd_poll for POLLIN, after a byte has come");
  simulation::usage = {};
  st_usleep(10 * millisecond);
  expect_no_spinning("while a socket is ready and nobody waits for it");
}

KERNEL_CHECK("a reader and a writer can wait for one socket") {
  expecting("two threads to wait for one socket");
  const Channel channel = socket_channel();
  fill(channel.number);
  const Call &reader = begin_poll(channel, POLLIN), &writer = begin_poll(channel, POLLOUT);
  let_idle_run();
  reader.expect_waiting("a wait for POLLIN, beside one for POLLOUT");
  writer.expect_waiting("a wait for POLLOUT on a full socket");
  send_byte(channel.far);
  let_idle_run();
  reader.expect_result(0, "a wait for POLLIN, beside a later one for POLLOUT, after a byte came");
  writer.expect_waiting("a wait for POLLOUT on a full socket that has become readable");
  drain(channel.far);
  let_idle_run();
  writer.expect_result(0, "a wait for POLLOUT, after the reader was woken and room was made");
}

KERNEL_CHECK("a hang-up wakes the waiters") {
  expecting("threads to be woken when the far ends of their pipes close");
  const Channel in = pipe_to_read(), out = pipe_to_write();
  fill(out.number);
  const Call &reader = begin_poll(in, POLLIN), &writer = begin_poll(out, POLLOUT);
  reader.expect_waiting("a wait for POLLIN on an empty pipe");
  close(in.far);
  let_idle_run();
  expect(reader.returned,
         "a hang-up is missed: a pipe's writer closed, which epoll reports as "
         "EPOLLHUP alone, and its reader still waits");
  reader.expect_result(0, "st_netfd_poll, after a hang-up");
  close(out.far);
  let_idle_run();
  expect(writer.returned,
         "an error is missed: a full pipe's reader closed, which epoll reports as "
         "EPOLLERR alone, and its writer still waits");
  writer.expect_result(0, "st_netfd_poll, after the pipe's reader has closed");
}

KERNEL_CHECK("a descriptor's number can be used again") {
  expecting("a wait on a socket that has the number of a closed one");
  for (const char* what : {"st_netfd_poll, after a byte has come",
                           "st_netfd_poll on a new socket with a closed one's number, after a "
                           "byte has come"}) {
    const Channel channel = socket_channel();
    const Call& poll = begin_poll(channel, POLLIN);
    let_idle_run();
    poll.expect_waiting("st_netfd_poll on a new socket");
    send_byte(channel.far);
    let_idle_run();
    poll.expect_result(0, what);
    expect(st_netfd_close(channel.fd) == 0, "st_netfd_close failed, though its waiter has left");
    close(channel.far);
  }
}

KERNEL_CHECK("busy threads do not starve a descriptor") {
  expecting("a socket's waiter to wake while others yield");
  for (const int busy_threads : {1, 2}) {
    const Channel channel = socket_channel();
    const Call& poll = begin_poll(channel, POLLIN);
    poll.expect_waiting("st_netfd_poll on a new socket");
    send_byte(channel.far);
    stay_busy_until(poll.returned, busy_threads, "a thread whose socket is ready");
  }
}

KERNEL_CHECK("seeded programs that poll run in Weft's order") { run_random_programs(5, 10); }
