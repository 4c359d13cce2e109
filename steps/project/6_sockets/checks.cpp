// Milestone 6.
#include <vector>

#include <descriptors.hpp>

using namespace check;

KERNEL_CHECK("st_read waits for bytes, and gives those that there are") {
  expecting("main to run while a thread is in st_read");
  const Channel channel = socket_channel();
  char buffer[16] = {};
  const Call& read = begin([&] { return st_read(channel.fd, buffer, sizeof buffer, no_timeout); });
  let_idle_run();
  read.expect_waiting("st_read with nothing to read");
  send_byte(channel.far);
  let_idle_run();
  read.expect_result(1, "st_read of up to 16 bytes, after one has come");
  expect(buffer[0] == 'x', "st_read returned 1, but the byte is not in the buffer");
}

KERNEL_CHECK("st_read tries before it waits") {
  expecting("st_read to return a byte that is there already");
  const Channel channel = socket_channel();
  send_byte(channel.far);
  spawn([] { note('a'); });
  char byte = 0;
  const long count = st_read(channel.fd, &byte, 1, no_timeout);
  expect(count == 1, "st_read of a byte that is there: expected 1, but it returned %ld", count);
  expect(noted(""), "st_read switched to another thread, though a byte was there already");
}

KERNEL_CHECK("st_read ends at a timeout, and at the end of the stream") {
  expecting("st_read to time out, and then to see the far end close");
  const Channel channel = socket_channel();
  const Call& timed = begin_read(channel, 20 * millisecond);
  st_usleep(40 * millisecond);
  timed.expect_timeout(20 * millisecond, "st_read on a silent socket");
  const Call& last = begin_read(channel);
  close(channel.far);
  let_idle_run();
  last.expect_result(0, "st_read, after the far end has closed");
}

KERNEL_CHECK("a reader that finds the bytes gone waits again") {
  expecting("two threads to read one socket");
  const Channel channel = socket_channel();
  const Call &one = begin_read(channel), &other = begin_read(channel);
  send_byte(channel.far);
  let_idle_run();
  const bool one_won = one.returned && one.result == 1;
  (one_won ? one : other).expect_result(1, "one of two st_reads, after a byte has come");
  const Call& loser = one_won ? other : one;
  loser.expect_waiting("st_read, when another thread has taken the byte that woke both");
  send_byte(channel.far);
  let_idle_run();
  loser.expect_result(1, "the second st_read, after a second byte has come");
}

KERNEL_CHECK("st_write sends everything, however little fits at a time") {
  expecting("st_write to send 500,000 bytes to a slow reader");
  const Channel channel = socket_channel();
  std::vector<char> sent(500'000), received(sent.size() + 1);
  for (char& byte : sent) byte = static_cast<char>(random_below(256));
  const Call& write =
      begin([&] { return st_write(channel.fd, sent.data(), sent.size(), no_timeout); });
  expect(!write.returned || write.result <= 0 || write.result >= 500'000,
         "a short write is not finished: st_write returned after %ld of 500,000 bytes",
         write.result);
  write.expect_waiting("st_write of more than the socket holds");
  std::size_t total = 0;
  for (long count = 0;
       (count = read(channel.far, &received[total], received.size() - total)) > 0;) {
    total += count;
    let_idle_run();
  }
  for (std::size_t i = 0; i < total && i < sent.size(); ++i) {
    expect(received[i] == sent[i], "from byte %zu on, what came is not what st_write was given", i);
  }
  write.expect_result(500'000,
                      "st_write of 500,000 bytes, once the reader has taken all that came");
  expect(total == sent.size(), "st_write returned 500,000, but %zu bytes came", total);
}

KERNEL_CHECK("writing to a closed connection fails with EPIPE") {
  expecting("st_write to fail when the far end has closed");
  const Channel channel = socket_channel();
  close(channel.far);
  const Call& write = begin([&] { return st_write(channel.fd, "x", 1, no_timeout); });
  let_idle_run();
  write.expect_failure(EPIPE, "st_write after the far end has closed");
}

KERNEL_CHECK("st_write and st_read work on a pipe") {
  expecting("a byte to go through a pipe");
  int ends[2];
  expect(pipe(ends) == 0, "the check could not make a pipe");
  char byte = 0;
  const bool moved = st_write(adopt(ends[1]), "x", 1, no_timeout) == 1 &&
                     st_read(adopt(ends[0]), &byte, 1, no_timeout) == 1;
  expect(moved || errno != ENOTSOCK, "ENOTSOCK: send and recv work only on sockets, not on a pipe");
  expect(moved && byte == 'x', "a byte was written to a pipe, but did not come out of it");
}

KERNEL_CHECK("st_accept and st_connect make a connection that never blocks") {
  expecting("one thread to accept the TCP connection that another makes");
  const Port port;
  listen(port.number, 1);
  st_netfd_t listener = adopt(port.number), client = nullptr;
  spawn([&] {
    const int result = port.connect(client);
    expect(result == 0, "st_connect to a listener: expected 0, but it returned %d, with errno %d",
           result, errno);
    st_write(client, "x", 1, no_timeout);
  });
  sockaddr_in peer = {};
  int size = sizeof peer;
  st_netfd_t server = st_accept(listener, reinterpret_cast<sockaddr*>(&peer), &size, no_timeout);
  expect(server != nullptr,
         "st_accept: expected it to wait for a client, but it returned NULL, "
         "with errno %d",
         errno);
  expect(peer.sin_family == AF_INET, "st_accept did not fill in the client's address");
  expect_nonblocking(st_netfd_fileno(server), "st_accept");
  char byte = 0;
  st_read(server, &byte, 1, no_timeout);
  expect(byte == 'x', "the client wrote a byte, but st_read on the accepted socket did not get it");
}

KERNEL_CHECK("st_connect reports a refusal") {
  expecting("st_connect to fail when nobody listens");
  st_netfd_t client = nullptr;
  expect_error(Port().connect(client), ECONNREFUSED, "st_connect to a port with no listener");
}

KERNEL_CHECK("seeded programs that read run in Weft's order") { run_random_programs(6, 10); }
