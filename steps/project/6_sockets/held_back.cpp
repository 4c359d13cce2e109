#include <vector>

#include <descriptors.hpp>

using namespace check;

KERNEL_CHECK("st_write times out only when the reader stalls") {
  expecting("st_write to outlast its timeout while bytes move, and to fail when they stop");
  const Channel channel = socket_channel();
  const std::vector<char> bytes(2'000'000);
  const Call& write =
      begin([&] { return st_write(channel.fd, bytes.data(), bytes.size(), 30 * millisecond); });
  for (int round = 0; round < 6; ++round) {
    drain(channel.far);
    let_idle_run();
    write.expect_waiting("st_write with a timeout of 30 ms, to a reader that reads every 10 ms");
  }
  st_usleep(60 * millisecond);
  write.expect_failure(ETIME, "st_write to a reader that has stopped");
}

KERNEL_CHECK("st_accept can time out") {
  expecting("st_accept to time out");
  const Port port;
  listen(port.number, 1);
  st_netfd_t listener = adopt(port.number);
  const Call& accept =
      begin([=] { return st_accept(listener, nullptr, nullptr, 20 * millisecond) ? 0 : -1; });
  st_usleep(40 * millisecond);
  accept.expect_timeout(20 * millisecond, "st_accept with no client");
}

KERNEL_CHECK("st_connect can time out") {
  expecting("st_connect to time out");
  const Port port;
  port.listen_and_be_full();
  st_netfd_t client = nullptr;
  const Call& connect = begin([&] { return port.connect(client, 20 * millisecond); });
  st_usleep(40 * millisecond);
  connect.expect_timeout(20 * millisecond, "st_connect to a listener that does not answer");
}

KERNEL_CHECK("st_read passes a real error on") {
  expecting("st_read to fail when its connection is reset");
  const Channel channel = socket_channel();
  const Call& read = begin_read(channel);
  send_byte(channel.number);
  close(channel.far);  // with a byte unread, which is a reset
  let_idle_run();
  read.expect_failure(ECONNRESET, "st_read on a connection that is reset");
}

KERNEL_CHECK("more seeded programs that use everything") { run_random_programs(6, 30); }
