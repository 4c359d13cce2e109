// File, Socket, Address and poll.
#include <random>
#include <vector>

#include "kernel/support/harness.hpp"

using namespace harness;
using namespace weft;

TEST(Addresses, AreParsedFromDigitsOnly) {
  EXPECT_EQ(Address::loopback(80).text(), "127.0.0.1:80");
  EXPECT_EQ(Address::parse("::1", 443).value().text(), "[::1]:443");
  for (const char* bad : {"", "localhost", "1.2.3", "1.2.3.256", "127.0.0.1:80"}) {
    EXPECT_EQ(code(Address::parse(bad, 80)), EINVAL) << bad;
  }
}

TEST(Sockets, ServeManyClientsAtOnce) {
  constexpr int clients = 20;
  Socket listener = listen_on_loopback();
  std::vector<Task<>> tasks(clients);
  for (int i = 0; i < clients; ++i) {
    tasks[i] = spawn([&, text = std::to_string(i)] {
      Socket socket = Socket::connect(listener.local_address()).value();
      EXPECT_TRUE(socket.write(text));
      EXPECT_EQ(read_text(socket), text);
      EXPECT_EQ(read_text(socket), "");
    });
  }
  for (int i = 0; i < clients; ++i) {
    launch([peer = listener.accept().value()]() mutable { peer.write(read_text(peer)); });
  }
}

TEST(Sockets, KnowBothTheirAddressesAndCloseOnExec) {
  const Ends ends = tcp_ends();
  EXPECT_EQ(ends.near.local_address().text(), ends.far.peer_address().value().text());
  EXPECT_EQ(fcntl(ends.near.fd(), F_GETFD), FD_CLOEXEC);
  EXPECT_EQ(fcntl(ends.far.fd(), F_GETFD), FD_CLOEXEC);
}

TEST(Sockets, ReportATakenPortAndARefusalAndLeakNothing) {
  Socket listener = listen_on_loopback();
  const Address address = listener.local_address();
  const int before = open_descriptors();
  EXPECT_EQ(code(Socket::listen(address)), EADDRINUSE);
  EXPECT_EQ(code(listener.accept(1ms)), ETIME);

  // Bound but not listening: the port is ours, and refuses.
  const Socket deaf(File::adopt(socket(AF_INET, SOCK_STREAM, 0)).value());
  const Address any_port = Address::loopback();
  ASSERT_EQ(bind(deaf.fd(), &any_port.any, any_port.size()), 0);
  EXPECT_EQ(code(Socket::connect(deaf.local_address())), ECONNREFUSED);
  EXPECT_EQ(open_descriptors(), before + 1);
}

TEST(Sockets, CarryDatagramsWithTheirSender) {
  Socket server = Socket::udp(Address::loopback()).value();
  Socket client = Socket::udp(Address::loopback()).value();
  Task sender = spawn([&] { EXPECT_TRUE(client.send_to("ping", server.local_address())); });
  char buffer[16];
  Address from;
  EXPECT_EQ(server.receive_from(buffer, from).value(), 4U);
  EXPECT_EQ(from.port(), client.local_address().port());
  EXPECT_EQ(code(server.receive_from(buffer, from, 1ms)), ETIME);
}

TEST(Sockets, CarryMoreThanTheirBuffersBothWaysAtOnce) {
  Ends ends = tcp_ends();
  const std::string sent = pattern(300'000);
  std::vector<Task<>> tasks;
  for (Socket* end : {&ends.near, &ends.far}) {
    const int small = 32 << 10;
    setsockopt(end->fd(), SOL_SOCKET, SO_SNDBUF, &small, sizeof small);
    tasks.push_back(spawn([&, end] { EXPECT_TRUE(end->write(sent)); }));
    tasks.push_back(spawn([&, end] {
      std::string got(sent.size(), '\0');
      EXPECT_EQ(end->read_fully(got).value(), sent.size());
      EXPECT_TRUE(got == sent);
    }));
  }
}

TEST(Files, ReadFullyFallsShortOnlyAtTheEnd) {
  Pipe pipe = make_pipe().value();
  Task writer = spawn([&] {
    for (const char* piece : {"ab", "cd", "e"}) pipe.writer.write(piece), sleep_for(0s);
    pipe.writer.close();
  });
  char buffer[3];
  for (const std::size_t expected : {3, 2, 0}) {
    EXPECT_EQ(pipe.reader.read_fully(buffer).value(), expected);
  }
}

TEST(Files, TimeoutsMeasureSilence) {
  use_virtual_clock();
  Ends ends = unix_ends();
  Task writer = spawn([&] {
    for (int i = 0; i < 3; ++i) sleep_for(2s), ends.far.write("x");
  });
  char buffer[4];
  iovec whole = {buffer, sizeof buffer};
  std::span rest(&whole, 1);
  EXPECT_EQ(code(ends.near.read_all(rest, 3s)), ETIME);
  EXPECT_EQ(time_now(), 9s);
  EXPECT_EQ(whole.iov_len, 1U);
}

TEST(Files, TakeMoreBuffersThanOneSystemCallDoes) {
  Ends ends = unix_ends();
  std::string sent = pattern(3 * IOV_MAX), got(sent.size(), '\0');
  const auto byte_by_byte = [](std::string& text) {
    std::vector<iovec> buffers;
    for (char& byte : text) buffers.insert(buffers.end(), {{&byte, 1}, {nullptr, 0}});
    return buffers;
  };
  std::vector<iovec> from = byte_by_byte(sent), to = byte_by_byte(got);
  std::span<iovec> unsent = from, unfilled = to;
  EXPECT_TRUE(ends.near.write_all(unsent));
  EXPECT_TRUE(ends.far.read_all(unfilled));
  EXPECT_TRUE(unsent.empty() && unfilled.empty() && got == sent);
}

TEST(Files, AnInterruptEndsAWaitButNotAReadThatHasBytes) {
  Ends ends = tcp_ends();
  ends.far.write("x");
  ASSERT_TRUE(ends.near.wait_until_ready(POLLIN));
  interrupt(this_thread());
  EXPECT_EQ(read_text(ends.near), "x");
  EXPECT_EQ(read_text(ends.near), "EINTR");
  EXPECT_EQ(read_text(ends.near, 1ms), "ETIME");
}

TEST(Files, EachOfSeveralReadersGetsItsShare) {
  Ends ends = unix_ends();
  const auto read_one = [&] { return read_text(ends.near, forever, 1); };
  Task first = spawn(read_one), second = spawn(read_one);
  yield();
  ends.far.write("ab");
  EXPECT_EQ(first.join(), "a");
  EXPECT_EQ(second.join(), "b");
}

TEST(Files, OwnTheirDescriptorUntilReleased) {
  EXPECT_EQ(code(File::adopt(-1)), EBADF);
  Pipe pipe = make_pipe().value();
  const int kept = pipe.reader.release(), closed = pipe.writer.fd();
  EXPECT_EQ(read_text(pipe.reader), "EBADF");
  EXPECT_EQ(code(pipe.reader.wait_until_ready(POLLIN)), EBADF);
  pipe = {};
  EXPECT_EQ(close(kept), 0);
  EXPECT_EQ(close(closed), -1);
}

TEST(Files, APipeWithNoReaderGivesAnErrorAfterStart) {
  ASSERT_TRUE(start());
  Pipe pipe = make_pipe().value();
  pipe.reader.close();
  EXPECT_EQ(code(pipe.writer.write("x")), EPIPE);
}

TEST(Poll, ReportsWhichAreReadyOrNoneAtTheTimeout) {
  use_virtual_clock();
  Ends silent = unix_ends(), busy = unix_ends();
  pollfd fds[] = {{silent.near.fd(), POLLIN, 0}, {-1, POLLIN, 0}, {busy.near.fd(), POLLIN, 0}};
  Task writer = spawn([&] { sleep_for(2s), busy.far.write("x"); });
  EXPECT_EQ(weft::poll(fds, 1s).value(), 0);
  EXPECT_EQ(weft::poll(fds).value(), 1);
  EXPECT_EQ(fds[0].revents | fds[1].revents, 0);
  EXPECT_EQ(fds[2].revents, POLLIN);
}

TEST(SteadyState, ReadsAndWritesMakeNoEpollCtlAndNoAllocation) {
  for (Ends (*connect)() : {tcp_ends, +[] { return unix_ends(); }}) {
    Ends ends = connect();
    Task echo = spawn([&] {
      char buffer[8];
      while (ends.far.read(buffer, 1h).value() > 0) ends.far.write("y", 1h);
    });
    const auto exchange = [&](int times) {
      char buffer[8];
      while (times-- > 0) ends.near.write("x", 1h), ends.near.read(buffer, 1h).value();
    };
    exchange(3);
    const long before = taps::epoll_ctl.calls + taps::allocation.calls;
    EXPECT_GT(taps::epoll_ctl.calls, 0);
    exchange(200);
    EXPECT_EQ(taps::epoll_ctl.calls + taps::allocation.calls, before);
    ends.near.close();
  }
}

TEST(SteadyState, ThreadsComeAndGoWithNoSystemCallForTheirStacks) {
  const auto stack_calls = [] {
    return taps::mmap.calls + taps::mprotect.calls + taps::guard_advice.calls;
  };
  spawn([] {}).join();
  const long before = stack_calls();
  for (int i = 0; i < 200; ++i) spawn([] {}).join();
  EXPECT_GT(before, 0);
  EXPECT_EQ(stack_calls(), before);
}
