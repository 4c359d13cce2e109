#include <fcntl.h>

#include <vector>

#include <descriptors.hpp>

using namespace check;

KERNEL_CHECK("every reader of a descriptor is woken") {
  expecting("three threads to wait for one socket");
  const Channel channel = socket_channel();
  const Call* polls[3];
  for (const Call*& poll : polls) poll = &begin_poll(channel, POLLIN);
  polls[0]->expect_waiting("st_netfd_poll on a new socket");
  send_byte(channel.far);
  let_idle_run();
  for (const Call* poll : polls) poll->expect_result(0, "one of three waits for a readable socket");
}

KERNEL_CHECK("a wait that has timed out no longer watches its descriptor") {
  expecting("a thread to time out on a socket, and then to sleep while a byte comes");
  const Channel channel = socket_channel();
  const Call& sleeper = begin([&] {
    expect_error(st_netfd_poll(channel.fd, POLLIN, 10 * millisecond), ETIME, "st_netfd_poll");
    return st_usleep(second);
  });
  st_usleep(20 * millisecond);
  send_byte(channel.far);
  let_idle_run();
  expect(!sleeper.returned, "a socket woke a thread whose wait for it had timed out");
}

KERNEL_CHECK("a descriptor with a waiter cannot be closed") {
  expecting("st_netfd_close to fail, and the waiter then to be woken");
  const Channel channel = socket_channel();
  const Call& poll = begin_poll(channel, POLLIN);
  expect_error(st_netfd_close(channel.fd), EBUSY, "st_netfd_close with a waiter");
  expect(fcntl(channel.number, F_GETFD) >= 0, "st_netfd_close failed, but closed the descriptor");
  send_byte(channel.far);
  let_idle_run();
  poll.expect_result(0, "st_netfd_poll, after a byte has come");
}

KERNEL_CHECK("hundreds of descriptors can be waited for") {
  expecting("300 threads to wait for a socket each");
  struct Waiter {
    Channel channel;
    Call* poll;
    bool sent;
  };
  std::vector<Waiter> waiters;
  for (int i = 0; i < 300; ++i) {
    const Channel channel = socket_channel();
    waiters.push_back({channel, &begin_poll(channel, POLLIN), random_below(4) != 0});
  }
  for (const Waiter& waiter : waiters) {
    if (waiter.sent) send_byte(waiter.channel.far);
  }
  let_idle_run();
  for (const Waiter& waiter : waiters) {
    if (waiter.sent) {
      waiter.poll->expect_result(0, "a wait for a readable socket, among 300");
    } else {
      waiter.poll->expect_waiting("a wait for a silent socket, among 300");
    }
  }
}

KERNEL_CHECK("a deadlock is still seen after waits for descriptors") {
  expecting("one wait for a socket to time out, and another to be woken");
  const Channel channel = socket_channel();
  begin_poll(channel, POLLIN, millisecond);
  let_idle_run();
  const Call& poll = begin_poll(channel, POLLIN);
  send_byte(channel.far);
  let_idle_run();
  poll.expect_result(0, "st_netfd_poll, after a byte has come");
  deadlock_and_expect_failure();
}
