// O_NONBLOCK belongs to an open file, so all who share the file see it. They must not suffer.
#include <pty.h>
#include <st.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <termios.h>

#include "kernel/support/harness.hpp"

using namespace harness;
using namespace weft;

namespace {

bool is_nonblocking(int fd) { return fcntl(fd, F_GETFL) & O_NONBLOCK; }

// The writer is the end that programs print on.
Pipe open_terminal() {
  int master = -1, slave = -1;
  openpty(&master, &slave, nullptr, nullptr, nullptr);
  return {File::adopt(master).value(), File::adopt(slave).value()};
}

Pipe open_named_pipe() {
  const std::string path = testing::TempDir() + "weft-fifo-" + std::to_string(getpid());
  mkfifo(path.c_str(), 0600);
  const int either_way = open(path.c_str(), O_RDWR);  // so that neither open waits for the other
  Pipe pipe = {File::adopt(open(path.c_str(), O_RDONLY)).value(),
               File::adopt(open(path.c_str(), O_WRONLY)).value()};
  close(either_way);
  unlink(path.c_str());
  return pipe;
}

int blocking_listener() {
  const int fd = socket(AF_INET, SOCK_STREAM, 0);
  const Address any_port = Address::loopback();
  EXPECT_EQ(bind(fd, &any_port.any, any_port.size()), 0);
  EXPECT_EQ(listen(fd, 1), 0);
  return fd;
}

}  // namespace

TEST(SharedFiles, PipesStayBlockingYetParkOnlyTheirCaller) {
  for (Pipe (*open_pipe)() : {+[] { return make_pipe().value(); }, open_named_pipe}) {
    Pipe pipe = open_pipe();
    EXPECT_FALSE(is_nonblocking(pipe.reader.fd()) || is_nonblocking(pipe.writer.fd()));
    EXPECT_EQ(read_text(pipe.reader, 1ms), "ETIME");
    const std::string sent = pattern(300'000);
    Task writer = spawn([&] { EXPECT_TRUE(pipe.writer.write(sent)); });
    std::string received(sent.size(), '\0');
    EXPECT_TRUE(pipe.reader.read_fully(received));
    EXPECT_TRUE(received == sent);
  }
}

TEST(SharedFiles, ATerminalStaysBlockingYetParksOnlyItsCaller) {
  Pipe terminal = open_terminal();
  EXPECT_FALSE(is_nonblocking(terminal.writer.fd()));
  EXPECT_EQ(read_text(terminal.writer, 1ms), "ETIME");
  std::string sent, shown;
  for (std::size_t length = 0; length < 600; ++length) {
    sent += std::string(length, 'x') + "\n";
    shown += std::string(length, 'x') + "\r\n";
  }
  Task writer = spawn([&] { EXPECT_TRUE(terminal.writer.write(sent)); });
  std::string received(shown.size(), '\0');
  EXPECT_TRUE(terminal.reader.read_fully(received));
  EXPECT_TRUE(received == shown);
}

TEST(SharedFiles, WhenReadyLooksFirstOnlyIfTheCallCouldBlock) {
  char byte = 0;
  Pipe pipe = make_pipe().value();
  const auto read_pipe = [&] { return read(pipe.reader.fd(), &byte, 1); };
  EXPECT_EQ(code(pipe.reader.when_ready(POLLIN, 1ms, here(), read_pipe)), ETIME);
  // A TLS library may have bytes in its own buffer while the socket is empty.
  EXPECT_EQ(unix_ends().near.when_ready(POLLIN, 1ms, here(), [] { return 5; }).value_or(0), 5U);
}

TEST(SharedFiles, AnAdoptedSocketGetsItsFlagBack) {
  for (const int flag : {0, int{SOCK_NONBLOCK}}) {
    const int other = socket(AF_INET, SOCK_STREAM | flag, 0);
    File file = File::adopt(dup(other)).value();
    EXPECT_TRUE(is_nonblocking(other));
    file = File::adopt(file.release()).value();
    file.close();
    EXPECT_EQ(is_nonblocking(other), flag != 0);
  }
}

TEST(SharedFiles, ASocketAsStandardInputIsLeftAlone) {
  dup2(blocking_listener(), STDIN_FILENO);
  Socket listener(File::adopt(STDIN_FILENO).value());
  EXPECT_EQ(code(listener.accept(1ms)), ETIME);
  EXPECT_FALSE(is_nonblocking(STDIN_FILENO));
}

TEST(SharedFiles, AReleasedConnectionIsBlocking) {
  Ends ends = tcp_ends();
  EXPECT_TRUE(is_nonblocking(ends.near.fd()) && is_nonblocking(ends.far.fd()));
  EXPECT_FALSE(is_nonblocking(ends.near.release()) || is_nonblocking(ends.far.release()));
}

TEST(SharedFiles, AcceptDoesNotBlockAfterAChildLetsGoOfTheListener) {
  Socket listeners[] = {Socket(File::adopt(blocking_listener()).value()), listen_on_loopback()};
  for (Socket& listener : listeners) {
    const pid_t child = fork();
    if (child == 0) listener.release(), _exit(0);
    status_of(child);
    EXPECT_EQ(code(listener.accept(1ms)), ETIME);
    EXPECT_TRUE(is_nonblocking(listener.fd()));
  }
}

TEST(SharedFiles, StateThreadsSetsTheFlagOnItsOwnFilesWhileItHoldsThem) {
  Pipe pipe = make_pipe().value();
  for (const int fd : {pipe.writer.fd(), eventfd(0, 0)}) {
    st_netfd_t handle = st_netfd_open(fd);
    EXPECT_TRUE(is_nonblocking(fd));
    const pid_t child = fork();
    if (child == 0) st_netfd_close(handle), _exit(0);
    status_of(child);
    EXPECT_EQ(st_netfd_poll(handle, POLLOUT, 1000), 0);
    EXPECT_TRUE(is_nonblocking(fd));
    st_netfd_free(handle);
    EXPECT_FALSE(is_nonblocking(fd));
  }
}

TEST(SharedFiles, StateThreadsLeavesTheFlagOnASocketAndOffATerminal) {
  const int listener = blocking_listener();
  st_netfd_free(st_netfd_open_socket(listener));
  EXPECT_TRUE(is_nonblocking(listener));
  const Pipe terminal = open_terminal();
  st_netfd_t handle = st_netfd_open(terminal.writer.fd());
  EXPECT_FALSE(is_nonblocking(terminal.writer.fd()));
  st_netfd_free(handle);
}

TEST(Records, AnEmptyWriteSendsOneButEmptyBuffersDoNot) {
  Ends ends = unix_ends(SOCK_DGRAM);
  iovec nothing[2] = {};
  std::span<iovec> rest = nothing;
  EXPECT_TRUE(ends.near.write_all(rest));
  EXPECT_EQ(read_text(ends.far, 0s), "ETIME");
  EXPECT_TRUE(ends.near.write(""));
  EXPECT_EQ(read_text(ends.far, 0s), "");
}
