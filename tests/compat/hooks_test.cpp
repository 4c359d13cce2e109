// A hooked call means what its man page says. So Linux is the judge: each scenario runs on OS
// threads with hooks off, and must do the same on hooked threads that share one OS thread. There a
// call that failed to park would hang, until the alarm ends the test.
#include <co_routine.h>
#include <fcntl.h>
#include <gtest/gtest.h>
#include <netdb.h>
#include <pty.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <termios.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <fstream>
#include <functional>
#include <thread>

#include <weft/hooks/hooks.hpp>
#include <weft/weft.hpp>

#include "compat/watchdog.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier, readability-redundant-declaration): fortified builds
extern "C" ssize_t __read_chk(int, void*, size_t, size_t);
extern "C" ssize_t __recv_chk(int, void*, size_t, size_t, int);
extern "C" ssize_t __recvfrom_chk(int, void*, size_t, size_t, int, sockaddr*, socklen_t*);
extern "C" int __poll_chk(pollfd*, nfds_t, int, size_t);
// NOLINTEND(bugprone-reserved-identifier, readability-redundant-declaration)

namespace {

using namespace std::chrono_literals;
using Steady = std::chrono::steady_clock;

// A call's result, or minus its errno.
long outcome(long result) { return result < 0 ? -errno : result; }

// Long enough, as a rule, for the other side to have blocked. No test fails if it has not.
void dawdle() { usleep(3000); }

std::string pattern(std::size_t size) {
  std::string bytes(size, 0);
  for (std::size_t i = 0; i < size; ++i) bytes[i] = static_cast<char>(i % 251);
  return bytes;
}

std::string read_to_end(int fd) {
  std::string all;
  char buffer[30000];
  for (ssize_t got = 0; (got = read(fd, buffer, sizeof buffer)) > 0;) all.append(buffer, got);
  return all;
}

void set_timeout(int fd, int name) {
  const timeval limit = {0, 20'000};
  ASSERT_EQ(setsockopt(fd, SOL_SOCKET, name, &limit, sizeof limit), 0);
}

bool is_non_blocking(int fd) { return fcntl(fd, F_GETFL) & O_NONBLOCK; }

class Calls : public Watchdog {
 protected:
  using Ends = std::array<int, 2>;

  void TearDown() override {
    for (const int fd : open_) close(fd);
  }

  int keep(int fd) {
    EXPECT_GE(fd, 0);
    open_.push_back(fd);
    return fd;
  }

  void close_now(int fd) {
    std::erase(open_, fd);
    close(fd);
  }

  Ends pipe_ends() {
    Ends ends{};
    EXPECT_EQ(pipe(ends.data()), 0);
    return {keep(ends[0]), keep(ends[1])};
  }

  // Without `with_writer` it has never had one, and only the first end is open.
  Ends named_pipe_ends(bool with_writer = true) {
    const std::string path = testing::TempDir() + "weft-fifo-" + std::to_string(getpid());
    EXPECT_EQ(mkfifo(path.c_str(), 0600), 0);
    const Ends ends = {keep(open(path.c_str(), O_RDONLY | O_NONBLOCK)),
                       with_writer ? keep(open(path.c_str(), O_WRONLY)) : -1};
    fcntl(ends[0], F_SETFL, 0);
    unlink(path.c_str());
    return ends;
  }

  // The window's end, then the program's.
  Ends terminal_ends() {
    int master = -1, slave = -1;
    openpty(&master, &slave, nullptr, nullptr, nullptr);
    return {keep(master), keep(slave)};
  }

  Ends unix_ends(int type = SOCK_STREAM) {
    Ends ends{};
    EXPECT_EQ(socketpair(AF_UNIX, type, 0, ends.data()), 0);
    return {keep(ends[0]), keep(ends[1])};
  }

  // Bound to a free loopback port, which it leaves in `address`.
  int bound(int type = SOCK_STREAM) {
    const int fd = keep(socket(AF_INET, type, 0));
    address = weft::Address::loopback();
    socklen_t size = address.size();
    EXPECT_EQ(bind(fd, &address.any, size), 0);
    EXPECT_EQ(getsockname(fd, &address.any, &size), 0);
    return fd;
  }

  int listener(int backlog = 16) {
    const int fd = bound();
    EXPECT_EQ(listen(fd, backlog), 0);
    return fd;
  }

  int tcp_socket() { return keep(socket(AF_INET, SOCK_STREAM, 0)); }
  long dial(int fd) { return outcome(connect(fd, &address.any, address.size())); }

  // With a small send buffer, so that a megabyte is sure to block.
  Ends tcp_ends() {
    const int server = listener();
    const int client = tcp_socket();
    const int size = 128 << 10;
    setsockopt(client, SOL_SOCKET, SO_SNDBUF, &size, sizeof size);
    EXPECT_EQ(dial(client), 0);
    return {keep(accept(server, nullptr, nullptr)), client};
  }

  weft::Address address;

 private:
  std::vector<int> open_;
};

class Blocking : public Calls, public testing::WithParamInterface<const char*> {
 protected:
  // Runs the parts at the same time, and returns when all have ended.
  static void together(std::initializer_list<std::function<void()>> parts) {
    const std::string_view mode = GetParam();
    weft::SharedStacks stacks;
    if (mode == "shared_stack") stacks = weft::SharedStacks(1);
    std::vector<std::jthread> os_threads;
    std::vector<weft::Task<>> tasks;
    for (const auto& part : parts) {
      if (mode == "linux") {
        os_threads.emplace_back(part);
      } else {
        tasks.push_back(weft::spawn({.shared = stacks}, [&part] {
          weft::enable_hooks();
          part();
        }));
      }
    }
  }

  static std::function<void()> writes_later(int fd, std::vector<std::string> pieces) {
    return [fd, pieces = std::move(pieces)] {
      for (const std::string& piece : pieces) {
        dawdle();
        EXPECT_EQ(write(fd, piece.data(), piece.size()), std::ssize(piece));
      }
    };
  }
};

INSTANTIATE_TEST_SUITE_P(On, Blocking, testing::Values("linux", "private_stacks", "shared_stack"),
                         [](const auto& info) { return info.param; });

TEST_P(Blocking, EveryWayOfReadingWaitsForData) {
  using Read = long (*)(int, char*);
  const Read ways[] = {
      [](int fd, char* to) { return read(fd, to, 8); },
      [](int fd, char* to) { return recv(fd, to, 8, 0); },
      [](int fd, char* to) { return recvfrom(fd, to, 8, 0, nullptr, nullptr); },
      [](int fd, char* to) { return __read_chk(fd, to, 8, 8); },
      [](int fd, char* to) { return __recv_chk(fd, to, 8, 8, 0); },
      [](int fd, char* to) { return __recvfrom_chk(fd, to, 8, 8, 0, nullptr, nullptr); },
      [](int fd, char* to) {
        const iovec halves[] = {{to, 2}, {to + 2, 6}};
        return readv(fd, halves, 2);
      },
      [](int fd, char* to) {
        iovec whole = {to, 8};
        msghdr message = {nullptr, 0, &whole, 1, nullptr, 0, 0};
        return recvmsg(fd, &message, 0);
      },
      [](int fd, char* to) {
        pollfd wanted = {fd, POLLIN, 0};
        return __poll_chk(&wanted, 1, -1, sizeof wanted) == 1 ? recv(fd, to, 8, MSG_DONTWAIT) : -1;
      }};
  const Ends ends = tcp_ends();
  for (const Read way : ways) {
    together({[&] {
                char buffer[9] = "";
                errno = EDOM;
                EXPECT_EQ(way(ends[0], buffer), 5);
                EXPECT_EQ(errno, EDOM);
                EXPECT_STREQ(buffer, "hello");
              },
              writes_later(ends[1], {"hello"})});
  }
}

TEST_P(Blocking, PipesAndEventDescriptorsWaitAndStayBlocking) {
  const int event = keep(eventfd(0, 0));
  for (const Ends ends : {pipe_ends(), Ends{event, event}, unix_ends()}) {
    together({[&] {
                char buffer[9] = "";
                EXPECT_EQ(read(ends[0], buffer, 8), 8);
                EXPECT_STREQ(buffer, "12345678");
              },
              [&] {
                dawdle();
                EXPECT_FALSE(is_non_blocking(ends[0]));
                EXPECT_EQ(write(ends[1], "12345678", 8), 8);
              }});
  }
}

TEST_P(Blocking, AWriteSendsEverything) {
  using Write = long (*)(int, char*, std::size_t);
  const Write for_any[] = {
      [](int fd, char* from, std::size_t n) { return write(fd, from, n); },
      [](int fd, char* from, std::size_t n) {
        const iovec parts[] = {{from, 7}, {from, 0}, {from + 7, n - 10}, {from + n - 3, 3}};
        return writev(fd, parts, 4);
      }};
  const Write for_sockets[] = {
      [](int fd, char* from, std::size_t n) { return send(fd, from, n, 0); },
      [](int fd, char* from, std::size_t n) { return sendto(fd, from, n, 0, nullptr, 0); },
      [](int fd, char* from, std::size_t n) {
        iovec halves[] = {{from, n / 2}, {from + n / 2, n - n / 2}};
        const msghdr message = {nullptr, 0, halves, 2, nullptr, 0, 0};
        return sendmsg(fd, &message, 0);
      }};
  std::string bytes = pattern(1'000'003);
  const auto check = [&](Write way, Ends ends) {
    together({[&] {
                EXPECT_EQ(way(ends[1], bytes.data(), bytes.size()), std::ssize(bytes));
                close_now(ends[1]);
              },
              [&] { EXPECT_TRUE(read_to_end(ends[0]) == bytes); }});
  };
  for (const Write way : for_any) check(way, pipe_ends());
  for (const Write way : for_any) check(way, named_pipe_ends());
  for (const Write way : for_any) check(way, tcp_ends());
  for (const Write way : for_sockets) check(way, unix_ends());
}

TEST_P(Blocking, SmallWritesToAPipeAreNeverInterleaved) {
  const Ends ends = pipe_ends();
  constexpr std::size_t record = 3000;
  std::atomic<int> writers = 2;
  const auto writer = [&](char letter) {
    std::string half(record / 2, letter);
    const iovec halves[] = {{half.data(), half.size()}, {half.data(), half.size()}};
    for (int i = 0; i < 60; ++i) EXPECT_EQ(writev(ends[1], halves, 2), record);
    if (--writers == 0) close_now(ends[1]);
  };
  std::string all;
  together({[&] { writer('a'); }, [&] { writer('b'); }, [&] { all = read_to_end(ends[0]); }});
  ASSERT_EQ(all.size(), 120 * record);
  for (std::size_t at = 0; at < all.size(); at += record) {
    ASSERT_TRUE(all.substr(at, record) == std::string(record, all[at])) << at;
  }
}

TEST_P(Blocking, SmallWritesFillAPipesLastPage) {
  for (const Ends ends : {pipe_ends(), named_pipe_ends()}) {
    ASSERT_GT(fcntl(ends[1], F_SETPIPE_SZ, 4096), 0);
    together({[&] {
      for (int i = 0; i < 400; ++i) ASSERT_EQ(write(ends[1], "0123456789", 10), 10);
    }});
  }
}

TEST_P(Blocking, ATerminalTakesALongWriteAndKeepsItsOwnTimer) {
  const Ends ends = terminal_ends();
  const std::string text(100'000, 'x');
  together({[&] { EXPECT_EQ(write(ends[1], text.data(), text.size()), std::ssize(text)); },
            [&] {
              char buffer[4096];
              for (long left = std::ssize(text); left > 0;) left -= read(ends[0], buffer, 4096);
            }});
  termios mode = {};
  tcgetattr(ends[1], &mode);
  cfmakeraw(&mode);
  mode.c_cc[VMIN] = 0;
  for (const cc_t tenths : {0, 1}) {
    mode.c_cc[VTIME] = tenths;
    tcsetattr(ends[1], TCSANOW, &mode);
    char byte = 0;
    together({[&] { EXPECT_EQ(read(ends[1], &byte, 1), 0); }});
  }
}

TEST_P(Blocking, WhatCanNeverComeIsNotWaitedFor) {
  const int lonely = named_pipe_ends(false)[0], udp = bound(SOCK_DGRAM);
  const Ends datagrams = unix_ends(SOCK_DGRAM);
  char buffer[8];
  const auto shut_down = [&] {
    shutdown(udp, SHUT_RD);
    dawdle();
    shutdown(datagrams[0], SHUT_RD);
  };
  together({shut_down, [&] {
              EXPECT_EQ(read(lonely, buffer, 8), 0);
              EXPECT_EQ(recv(datagrams[0], buffer, 8, 0), 0);
              EXPECT_EQ(recv(udp, buffer, 8, MSG_PEEK), 0);
            }});
}

TEST_P(Blocking, AnEmptyWriteSendsARecordButAnEmptyWritevDoesNot) {
  const Ends ends = unix_ends(SOCK_DGRAM);
  together({[&] {
    char byte = 0;
    const iovec nothing = {&byte, 0};
    EXPECT_EQ(writev(ends[0], &nothing, 1), 0);
    EXPECT_EQ(outcome(recv(ends[1], &byte, 1, MSG_DONTWAIT)), -EAGAIN);
    EXPECT_EQ(write(ends[0], &byte, 0), 0);
    EXPECT_EQ(outcome(recv(ends[1], &byte, 1, MSG_DONTWAIT)), 0);
  }});
}

TEST_P(Blocking, EveryWayOfPollingWaitsForDataOrItsTimeout) {
  using Poll = int (*)(int, int);
  const Poll ways[] = {[](int fd, int seconds) {
                         pollfd wanted = {fd, POLLIN, 0};
                         const timespec limit = {seconds, 2'000'000};
                         return ppoll(&wanted, 1, &limit, nullptr);
                       },
                       [](int fd, int seconds) {
                         fd_set readable = {}, urgent = {};
                         FD_SET(fd, &readable);
                         FD_SET(fd, &urgent);
                         timeval limit = {seconds, 2000};
                         const int ready = select(fd + 1, &readable, nullptr, &urgent, &limit);
                         EXPECT_EQ(FD_ISSET(fd, &readable) + 2 * FD_ISSET(fd, &urgent), ready);
                         EXPECT_EQ(timerisset(&limit), ready > 0);
                         return ready;
                       },
                       [](int fd, int seconds) {
                         fd_set readable = {};
                         FD_SET(fd, &readable);
                         const timespec limit = {seconds, 2'000'000};
                         return pselect(fd + 1, &readable, nullptr, nullptr, &limit, nullptr);
                       },
                       [](int fd, int seconds) {
                         const int epoll = epoll_create1(0);
                         epoll_event event = {.events = EPOLLIN, .data = {}};
                         epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &event);
                         const int ready = epoll_wait(epoll, &event, 1, 1000 * seconds + 2);
                         close(epoll);
                         return ready;
                       }};
  for (const Poll way : ways) {
    const Ends ends = unix_ends();
    together({[&] { EXPECT_EQ(way(ends[0], 0), 0); }});
    together({[&] { EXPECT_EQ(way(ends[0], 100), 1); }, writes_later(ends[1], {"x"})});
  }
}

TEST_P(Blocking, WaitAllFillsTheBufferUnlessTheStreamEnds) {
  for (const int peek : {0, static_cast<int>(MSG_PEEK)}) {
    const Ends ends = tcp_ends();
    together({[&] {
                char buffer[16] = "";
                EXPECT_EQ(recv(ends[0], buffer, 6, MSG_WAITALL | peek), 6);
                EXPECT_STREQ(buffer, "abcdef");
                EXPECT_EQ(recv(ends[0], buffer, 15, MSG_WAITALL | peek), peek ? 9 : 3);
              },
              [&] {
                writes_later(ends[1], {"ab", "cd", "efg", "hi"})();
                shutdown(ends[1], SHUT_WR);
              }});
  }
}

TEST_P(Blocking, WaitAllLeavesAResetForTheNextCall) {
  const Ends ends = tcp_ends();
  together({[&] {
              char buffer[8];
              EXPECT_EQ(recv(ends[0], buffer, 8, MSG_WAITALL), 2);
              EXPECT_EQ(outcome(recv(ends[0], buffer, 8, MSG_WAITALL)), -ECONNRESET);
            },
            [&] {
              writes_later(ends[1], {"ab"})();
              dawdle();
              const linger abruptly = {1, 0};
              setsockopt(ends[1], SOL_SOCKET, SO_LINGER, &abruptly, sizeof abruptly);
              close_now(ends[1]);
            }});
}

TEST_P(Blocking, WaitAllStopsAtADescriptorAndDeliversIt) {
  const Ends ends = unix_ends();
  const auto transfer = [&](bool sending) {
    char bytes[8] = "cd";
    alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {};
    iovec whole = {bytes, sending ? 2 : sizeof bytes};
    msghdr message = {nullptr, 0, &whole, 1, control, sizeof control, 0};
    auto* header = reinterpret_cast<cmsghdr*>(control);
    auto* passed = reinterpret_cast<int*>(CMSG_DATA(header));
    if (sending) {
      header->cmsg_len = CMSG_LEN(sizeof(int));
      header->cmsg_level = SOL_SOCKET;
      header->cmsg_type = SCM_RIGHTS;
      *passed = STDERR_FILENO;
      EXPECT_EQ(sendmsg(ends[1], &message, 0), 2);
    } else {
      EXPECT_EQ(recvmsg(ends[0], &message, MSG_WAITALL), 4);
      EXPECT_STREQ(bytes, "abcd");
      ASSERT_EQ(message.msg_controllen, sizeof control);
      EXPECT_EQ(close(*passed), 0);
    }
  };
  together({[&] { transfer(false); },
            [&] {
              writes_later(ends[1], {"ab"})();
              dawdle();
              transfer(true);
            }});
}

TEST_P(Blocking, DatagramsKeepTheirBoundsAndSender) {
  const int sender = bound(SOCK_DGRAM);
  const int senders_port = address.port();
  const int receiver = bound(SOCK_DGRAM);
  together({[&] {
              char buffer[8];
              weft::Address from;
              socklen_t size = sizeof from;
              EXPECT_EQ(recvfrom(receiver, buffer, 8, MSG_WAITALL, &from.any, &size), 3);
              EXPECT_EQ(size, sizeof(sockaddr_in));
              EXPECT_EQ(from.port(), senders_port);
              EXPECT_EQ(recv(receiver, buffer, 2, MSG_PEEK | MSG_TRUNC), 5);
              EXPECT_EQ(read(receiver, buffer, 0), 0);
              EXPECT_EQ(read(receiver, buffer, 8), 5);
              EXPECT_EQ(read(receiver, buffer, 8), 0);
            },
            [&] {
              for (const std::string_view text : {"one", "three", ""}) {
                dawdle();
                EXPECT_EQ(sendto(sender, text.data(), text.size(), 0, &address.any, address.size()),
                          std::ssize(text));
              }
            }});
}

TEST_P(Blocking, ManyMessagesInOneCall) {
  const Ends ends = unix_ends(SOCK_DGRAM);
  constexpr int count = 600;  // more than the socket holds
  std::string sent = pattern(count), got(count, 0);
  const auto transfer = [&](std::string& bytes, const auto& call) {
    std::vector<iovec> buffers(count);
    std::vector<mmsghdr> messages(count);
    for (int i = 0; i < count; ++i) {
      buffers[i] = {&bytes[i], 1};
      messages[i].msg_hdr = {nullptr, 0, &buffers[i], 1, nullptr, 0, 0};
    }
    const int result = call(messages.data());
    EXPECT_EQ(messages[result - 1].msg_len, 1U);
    return result;
  };
  const auto receive = [&](int flags) {
    return transfer(got,
                    [&](mmsghdr* all) { return recvmmsg(ends[0], all, count, flags, nullptr); });
  };
  const auto send_all = [&](mmsghdr* all) { return sendmmsg(ends[1], all, count, 0); };
  together(
      {[&] { EXPECT_EQ(receive(0), count); }, [&] { EXPECT_EQ(transfer(sent, send_all), count); }});
  EXPECT_TRUE(got == sent);
  together({[&] { EXPECT_EQ(receive(MSG_WAITFORONE), 1); }, writes_later(ends[1], {"x"})});
}

TEST_P(Blocking, NonBlockingStaysNonBlockingHoweverItWasSet) {
  const Ends pipe = pipe_ends(), pair = unix_ends();
  const int server = listener();
  together({[&] {
    char byte = 0;
    EXPECT_EQ(outcome(recv(pair[0], &byte, 1, MSG_DONTWAIT)), -EAGAIN);
    EXPECT_EQ(outcome(recv(server, &byte, 1, MSG_ERRQUEUE)), -EAGAIN);
    for (const int fd : {pipe[0], pipe[1], pair[0], pair[1], server}) {
      fcntl(keep(dup(fd)), F_SETFL, O_NONBLOCK);
    }
    EXPECT_EQ(outcome(accept(server, nullptr, nullptr)), -EAGAIN);
    const std::string bytes = pattern(1 << 20);
    for (const Ends ends : {pipe, pair}) {
      EXPECT_EQ(outcome(read(ends[0], &byte, 1)), -EAGAIN);
      const long taken = write(ends[1], bytes.data(), bytes.size());
      EXPECT_TRUE(taken > 0 && taken < std::ssize(bytes)) << taken;
      EXPECT_EQ(outcome(write(ends[1], bytes.data(), bytes.size())), -EAGAIN);
    }
    EXPECT_EQ(dial(keep(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0))), -EINPROGRESS);
  }});
}

TEST_P(Blocking, ReceiveTimeoutEndsReadsAndAccepts) {
  const Ends ends = tcp_ends();
  const int server = listener();
  set_timeout(ends[0], SO_RCVTIMEO);
  set_timeout(server, SO_RCVTIMEO);
  together({[&] {
    char buffer[8];
    const auto start = Steady::now();
    EXPECT_EQ(outcome(read(ends[0], buffer, 8)), -EAGAIN);
    EXPECT_EQ(outcome(accept(server, nullptr, nullptr)), -EAGAIN);
    EXPECT_EQ(write(ends[1], "abc", 3), 3);
    EXPECT_EQ(recv(ends[0], buffer, 8, MSG_WAITALL | MSG_PEEK), 3);
    EXPECT_EQ(recv(ends[0], buffer, 8, MSG_WAITALL), 3);
    EXPECT_GE(Steady::now() - start,
              60ms);  // Linux counts in ticks, and may be one short each time
  }});
}

TEST_P(Blocking, SendTimeoutReturnsWhatWasSent) {
  const Ends ends = unix_ends();
  set_timeout(ends[1], SO_SNDTIMEO);
  const std::string bytes = pattern(4 << 20);
  together({[&] {
    const long sent = write(ends[1], bytes.data(), bytes.size());
    ASSERT_TRUE(sent > 0 && sent < std::ssize(bytes)) << sent;
    EXPECT_EQ(outcome(write(ends[1], bytes.data(), bytes.size())), -EAGAIN);
    close_now(ends[1]);
    EXPECT_TRUE(read_to_end(ends[0]) == bytes.substr(0, sent));
  }});
}

TEST_P(Blocking, WritingToNobodyRaisesSigpipe) {
  static std::atomic<int> signals;
  signals = 0;
  const auto before = std::signal(SIGPIPE, [](int) { ++signals; });
  const Ends pipe = pipe_ends(), pair = unix_ends();
  close_now(pipe[0]);
  close_now(pair[0]);
  together({[&] {
    EXPECT_EQ(outcome(write(pipe[1], "x", 1)), -EPIPE);
    EXPECT_EQ(outcome(write(pair[1], "x", 1)), -EPIPE);
    EXPECT_EQ(outcome(send(pair[1], "x", 1, MSG_NOSIGNAL)), -EPIPE);
  }});
  EXPECT_EQ(signals, 2);
  std::signal(SIGPIPE, before);
}

TEST_P(Blocking, AcceptWaitsForConnectAndBothStayBlocking) {
  const int server = listener(), client = tcp_socket();
  together({[&] {
              weft::Address peer;
              socklen_t size = sizeof peer;
              EXPECT_FALSE(is_non_blocking(keep(co_accept(server, &peer.any, &size))));
              EXPECT_EQ(peer.text().substr(0, 10), "127.0.0.1:");
            },
            [&] {
              dawdle();
              EXPECT_FALSE(is_non_blocking(server));
              EXPECT_EQ(dial(client), 0);
              EXPECT_FALSE(is_non_blocking(client));
              EXPECT_EQ(dial(client), -EISCONN);
            }});
}

TEST_P(Blocking, ARefusedConnectSaysSo) {
  bound();
  const int client = tcp_socket();
  together({[&] { EXPECT_EQ(dial(client), -ECONNREFUSED); }});
  EXPECT_FALSE(is_non_blocking(client));
}

TEST_P(Blocking, ConnectTimesOutWithInProgress) {
  listener(0);
  ASSERT_EQ(dial(tcp_socket()), 0);  // fills the queue, so the next goes unanswered
  const int client = tcp_socket();
  set_timeout(client, SO_SNDTIMEO);
  together({[&] { EXPECT_EQ(dial(client), -EINPROGRESS); }});
}

TEST_P(Blocking, ConnectWaitsForRoomAtAUnixListener) {
  const auto unix_socket = [&] { return keep(socket(AF_UNIX, SOCK_STREAM, 0)); };
  const int server = unix_socket(), first = unix_socket(), second = unix_socket();
  const int impatient = unix_socket();
  sockaddr_un name = {AF_UNIX, ""};
  auto* any = reinterpret_cast<sockaddr*>(&name);
  socklen_t size = sizeof name;
  ASSERT_EQ(bind(server, any, sizeof name.sun_family), 0);  // Linux picks a free name
  ASSERT_EQ(getsockname(server, any, &size), 0);
  ASSERT_EQ(listen(server, 0), 0);
  ASSERT_EQ(connect(first, any, size), 0);  // fills the queue
  set_timeout(impatient, SO_SNDTIMEO);
  together({[&] { EXPECT_EQ(outcome(connect(impatient, any, size)), -EAGAIN); }});
  together({[&] { EXPECT_EQ(outcome(connect(second, any, size)), 0); },
            [&] {
              dawdle();
              keep(accept(server, nullptr, nullptr));
            }});
}

TEST_P(Blocking, PollTakesRepeatedNegativeAndClosedDescriptors) {
  const Ends ends = unix_ends();
  together({[&] {
              pollfd fds[] = {{ends[0], POLLIN | POLLERR | POLLHUP | POLLNVAL, -1},
                              {-1, POLLIN, -1},
                              {ends[0], POLLIN, -1},
                              {ends[0], POLLERR, -1}};
              EXPECT_EQ(poll(fds, 4, -1), 2);
              EXPECT_EQ(fds[0].revents, POLLIN);
              EXPECT_EQ(fds[1].revents, 0);
              EXPECT_EQ(fds[2].revents, POLLIN);
              EXPECT_EQ(fds[3].revents, 0);
              EXPECT_EQ(poll(fds, 4, -1), 2);  // level-triggered
              EXPECT_EQ(poll(&fds[1], 1, 2), 0);
              EXPECT_EQ(poll(&fds[3], 1, 2), 0);
              fds[1].fd = 999;
              EXPECT_EQ(poll(&fds[1], 1, -1), 1);
              EXPECT_EQ(fds[1].revents, POLLNVAL);
            },
            writes_later(ends[1], {"x"})});
  together({[&] {
              pollfd nothing = {ends[1], 0, 0};
              EXPECT_EQ(poll(&nothing, 1, -1), 1);
              EXPECT_EQ(nothing.revents & POLLHUP, POLLHUP);
            },
            [&] {
              dawdle();
              close_now(ends[0]);
            }});
}

TEST_P(Blocking, RegularFilesNeverWait) {
  std::FILE* file = std::tmpfile();
  const int fd = keep(dup(fileno(file)));
  std::fclose(file);
  const std::string bytes = pattern(100'000);
  together({[&] {
    EXPECT_EQ(write(fd, bytes.data(), bytes.size()), std::ssize(bytes));
    lseek(fd, 0, SEEK_SET);
    EXPECT_TRUE(read_to_end(fd) == bytes);
    pollfd wanted = {fd, POLLIN, 0};
    EXPECT_EQ(poll(&wanted, 1, -1), 1);
  }});
}

TEST_P(Blocking, SendfileSendsEverythingAndMovesTheRightOffset) {
  const std::string bytes = pattern(1'000'000);
  std::FILE* file = std::tmpfile();
  const int fd = fileno(file);
  ASSERT_EQ(pwrite(fd, bytes.data(), bytes.size(), 0), std::ssize(bytes));
  const Ends ends = tcp_ends();
  together({[&] {
              EXPECT_EQ(sendfile(ends[1], fd, nullptr, 400'000), 400'000);
              off_t offset = 400'000;
              EXPECT_EQ(sendfile(ends[1], fd, &offset, 900'000), 600'000);
              EXPECT_EQ(offset, 1'000'000);
              EXPECT_EQ(lseek(fd, 0, SEEK_CUR), 400'000);
              close_now(ends[1]);
            },
            [&] { EXPECT_TRUE(read_to_end(ends[0]) == bytes); }});
  std::fclose(file);
}

TEST_P(Blocking, WaitpidWaitsForAChild) {
  const Ends ends = pipe_ends();
  const pid_t child = fork();
  char byte = 0;
  if (child == 0) alarm(30), _exit(read(ends[0], &byte, 1) == 1 ? byte : 0);
  together({[&] {
              int status = 0;
              EXPECT_EQ(waitpid(child, &status, 0), child);
              EXPECT_EQ(WEXITSTATUS(status), 'x');
              EXPECT_EQ(outcome(waitpid(child, &status, 0)), -ECHILD);
            },
            writes_later(ends[1], {"x"})});
}

TEST_F(Calls, AChildThatOnlyWaitsForItsOwnRunsNoneOfItsParentsThreads) {
  bool ran = false;
  const weft::Task other = weft::spawn([&] { ran = true; });
  weft::enable_hooks();
  const pid_t child = fork();
  if (child == 0) {
    const pid_t grandchild = fork();
    if (grandchild == 0) weft::enable_hooks(false), usleep(20'000), _exit(0);
    waitpid(grandchild, nullptr, 0);
    _exit(ran);
  }
  int status = -1;
  weft::enable_hooks(false);
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST_P(Blocking, MistakesFailAtOnce) {
  const Ends pipe = pipe_ends(), named = named_pipe_ends(), pair = tcp_ends();
  const int server = listener(), event = keep(eventfd(0, 0));
  together({[&] {
    char byte = 0;
    const timespec too_many_nanoseconds = {0, 1'000'000'000};
    EXPECT_EQ(outcome(read(-1, &byte, 1)), -EBADF);
    EXPECT_EQ(outcome(write(999, &byte, 1)), -EBADF);
    EXPECT_EQ(outcome(read(pipe[1], &byte, 1)), -EBADF);
    EXPECT_EQ(outcome(write(pipe[0], &byte, 1)), -EBADF);
    EXPECT_EQ(outcome(read(pipe[0], &byte, 0)), 0);
    EXPECT_EQ(outcome(recv(pipe[0], &byte, 1, 0)), -ENOTSOCK);
    EXPECT_EQ(outcome(accept(pipe[0], nullptr, nullptr)), -ENOTSOCK);
    EXPECT_EQ(outcome(accept(pair[0], nullptr, nullptr)), -EINVAL);
    EXPECT_EQ(outcome(accept4(server, nullptr, nullptr, 1)), -EINVAL);
    EXPECT_EQ(outcome(read(event, &byte, 1)), -EINVAL);
    EXPECT_EQ(outcome(read(named[1], &byte, 1)), -EBADF);
    EXPECT_EQ(dial(pipe[0]), -ENOTSOCK);
    EXPECT_EQ(outcome(nanosleep(&too_many_nanoseconds, nullptr)), -EINVAL);
  }});
}

TEST_P(Blocking, SleepsLastTheirTimeWhileOthersRun) {
  using Sleep = int (*)();
  for (const Sleep way : std::initializer_list<Sleep>{
           [] { return usleep(5000); }, [] { return poll(nullptr, 0, 5); },
           [] { return std::this_thread::sleep_for(5ms), 0; },
           [] {
             timespec end = {};
             weft::as_timespec((Steady::now() + 5ms).time_since_epoch().count(), end);
             return clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, nullptr);
           }}) {
    std::atomic<bool> other_ran = false;
    together({[&] {
                do {
                  const auto start = Steady::now();
                  EXPECT_EQ(way(), 0);
                  EXPECT_GE(Steady::now() - start, 5ms);
                } while (!other_ran);
              },
              [&] { other_ran = true; }});
  }
}

// What is Weft's own.
using Hooks = Calls;

template <class Function>
auto spawn_hooked(Function function) {
  return weft::spawn([function] {
    co_enable_hook_sys();
    return function();
  });
}

TEST_F(Hooks, AreOffUntilEachThreadEnablesThem) {
  spawn_hooked([] {
    EXPECT_TRUE(co_is_enable_sys_hook());
    weft::Task child = weft::spawn(co_is_enable_sys_hook);
    co_disable_hook_sys();
    usleep(1000);
    EXPECT_FALSE(child.done());
    EXPECT_FALSE(weft::enable_hooks());
    usleep(1000);
    EXPECT_TRUE(child.done());
    EXPECT_FALSE(child.join());
  }).join();
  EXPECT_FALSE(weft::hooks_enabled());
}

TEST_F(Hooks, AReadHasNoTimeoutOfItsOwn) {
  const Ends ends = tcp_ends();
  char byte = 0;
  weft::Task reader = spawn_hooked([&] { return read(ends[0], &byte, 1); });
  weft::yield();
  EXPECT_EQ(reader.thread().why.reason, weft::Reason::read);
  EXPECT_EQ(weft::sleep_queue->next_deadline(), weft::never);
  EXPECT_EQ(write(ends[1], "x", 1), 1);
  EXPECT_EQ(reader.join(), 1);
}

TEST_F(Hooks, AnInterruptActsAsASignalWould) {
  const Ends ends = unix_ends();
  const std::string bytes = pattern(4 << 20);
  weft::Task task = spawn_hooked([&] {
    char byte = 0;
    const timespec for_ages = {INT64_MAX, 999'999'999};
    timespec rest = {};
    EXPECT_EQ(outcome(read(ends[0], &byte, 1)), -EINTR);
    EXPECT_GT(write(ends[0], bytes.data(), bytes.size()), 0);
    EXPECT_EQ(outcome(nanosleep(&for_ages, &rest)), -EINTR);
    EXPECT_GT(rest.tv_sec, 1'000'000'000);
    EXPECT_NEAR(sleep(1000), 970, 30);
  });
  for (; !task.done(); weft::yield()) task.interrupt();
}

TEST_F(Hooks, ClosingADescriptorFailsItsWaitersThoughItsNumberIsReused) {
  for (const int how : {0, 1, 2}) {
    const Ends old = unix_ends(), fresh = unix_ends();
    keep(dup(old[0]));
    char byte = 0;
    const auto read_byte = [&] { return outcome(read(old[0], &byte, 1)); };
    weft::Task stale = spawn_hooked(read_byte);
    weft::yield();
    if (how == 0) close(old[0]);
    const int reused = how == 0   ? fcntl(fresh[0], F_DUPFD, old[0])
                       : how == 1 ? dup2(fresh[0], old[0])
                                  : dup3(fresh[0], old[0], 0);
    ASSERT_EQ(reused, old[0]);
    weft::Task current = spawn_hooked(read_byte);
    EXPECT_EQ(stale.join(), -EBADF);
    EXPECT_EQ(write(old[1], "o", 1) + write(fresh[1], "f", 1), 2);
    EXPECT_EQ(current.join(), 1);
    EXPECT_EQ(byte, 'f');
  }
}

TEST_F(Hooks, ADescriptorClosedInsideLibcLeavesNothingStale) {
  for (int round = 0; round < 3; ++round) {
    Ends ends{};
    ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), 0);
    weft::Task reader = spawn_hooked([&] { return read_to_end(ends[0]); });
    weft::yield();
    EXPECT_EQ(write(ends[1], "x", 1), 1);
    std::fclose(fdopen(ends[1], "w"));
    EXPECT_EQ(reader.join(), "x");
    std::fclose(fdopen(ends[0], "r"));
  }
}

// The reader has had to wait so often that its next read takes the shortcut.
class BusyConnection : public Calls {
 protected:
  void SetUp() override {
    ends = tcp_ends();
    weft::enable_hooks();
    for (int i = 0; i < 20; ++i) ASSERT_EQ(read_reply(), 1);
  }
  void TearDown() override {
    weft::enable_hooks(false);
    Calls::TearDown();
  }

  long read_some() { return outcome(read(ends[0], buffer_, sizeof buffer_)); }
  long read_reply() {
    const weft::Task writer = weft::spawn([this] { EXPECT_EQ(write(ends[1], "x", 1), 1); });
    return read_some();
  }

  Ends ends{};

 private:
  char buffer_[8] = "";
};

TEST_F(BusyConnection, WaitsOnWhatEpollKnowsAlready) {
  // Only the shortcut sets a timer. A stall may have ended it, but not every time.
  bool timed = false;
  for (int i = 0; i < 200 && !timed; ++i) {
    const weft::Task writer = weft::spawn([&] {
      timed = weft::sleep_queue->next_deadline() != weft::never;
      EXPECT_EQ(write(ends[1], "x", 1), 1);
    });
    EXPECT_EQ(read_some(), 1);
  }
  EXPECT_TRUE(timed);
}

TEST_F(BusyConnection, SeesAFlagSetBehindItsBack) {
  syscall(SYS_fcntl, keep(dup(ends[0])), F_SETFL, O_NONBLOCK);
  EXPECT_EQ(read_reply(), -EAGAIN);
}

TEST_F(BusyConnection, SeesANewTimeout) {
  set_timeout(ends[0], SO_RCVTIMEO);
  const auto start = Steady::now();
  EXPECT_EQ(read_some(), -EAGAIN);
  EXPECT_GE(Steady::now() - start, 20ms);
}

TEST_F(BusyConnection, SeesAnotherFileUnderItsNumber) {
  const Ends other = pipe_ends();
  syscall(SYS_dup3, other[0], ends[0], 0);
  ends[1] = other[1];
  EXPECT_EQ(read_reply(), 1);
}

TEST_F(Hooks, CallsThatKeepSucceedingGiveWay) {
  for (const Ends ends : {pipe_ends(), unix_ends()}) {
    spawn_hooked([&] {
      const weft::Task sleeper = weft::spawn([] { weft::sleep_for(1ms); });
      char byte = 0;
      while (!sleeper.done()) ASSERT_EQ(write(ends[1], "x", 1) + read(ends[0], &byte, 1), 2);
    }).join();
  }
}

// Whether a thread that repeats `call` for many ticks of the clock lets another run.
bool gives_way(const std::function<void()>& call) {
  return spawn_hooked([&] {
           const weft::Task bystander = weft::spawn([] {});
           for (const auto end = Steady::now() + 50ms; Steady::now() < end;) call();
           return bystander.done();
         })
      .join();
}

TEST_F(Hooks, CallsThatCouldNeverParkDoNotGiveWay) {
  const int null = keep(open("/dev/null", O_WRONLY));
  EXPECT_FALSE(gives_way([&] { EXPECT_EQ(write(null, "x", 1), 1); }));
  const Ends ends = unix_ends(SOCK_STREAM | SOCK_NONBLOCK);
  char byte = 0;
  EXPECT_FALSE(gives_way([&] { EXPECT_EQ(read(ends[0], &byte, 1), -1); }));
}

TEST_F(Hooks, ASignalHandlersWriteDoesNotGiveWay) {
  static Ends ends;
  ends = pipe_ends();
  const auto before = std::signal(SIGUSR1, [](int) { std::ignore = write(ends[1], "x", 1); });
  EXPECT_FALSE(gives_way([] {
    char byte = 0;
    raise(SIGUSR1);
    syscall(SYS_read, ends[0], &byte, 1);
  }));
  std::signal(SIGUSR1, before);
}

TEST_F(Hooks, SelectReadsNoFurtherThanLinuxWould) {
  const Ends ends = pipe_ends();
  ASSERT_EQ(write(ends[1], "x", 1), 1);
  std::vector<fd_set> readable(4096);  // room for the table, which valgrind makes large
  FD_SET(ends[0], readable.data());
  EXPECT_EQ(spawn_hooked([&] { return select(1 << 30, readable.data(), {}, {}, {}); }).join(), 1);
}

TEST_F(Hooks, SendfileFailsInACoroutineThatIsDestroyed) {
  const Ends ends = unix_ends(SOCK_STREAM);
  const int file = keep(memfd_create("zeros", 0));
  ASSERT_EQ(ftruncate(file, 1 << 24), 0);
  int error = 0;
  weft::Coroutine([&] {
    weft::enable_hooks();
    error = sendfile(ends[0], file, nullptr, 1 << 24) < 0 ? errno : 0;
  }).resume();
  EXPECT_EQ(error, EINTR);
}

TEST_F(Hooks, AConnectionWakesOnlyAFewOfThoseWhoAccept) {
  const int server = listener();
  bool accepted = false;
  std::vector<weft::Task<>> pool(200);
  for (weft::Task<>& task : pool) {
    task = spawn_hooked([&] { accepted |= close(accept(server, nullptr, nullptr)) == 0; });
  }
  weft::sleep_for(1ms);
  const std::uint64_t before = weft::scheduler.switches;
  EXPECT_EQ(dial(tcp_socket()), 0);
  do weft::sleep_for(1ms);
  while (!accepted);
  EXPECT_LT(weft::scheduler.switches - before, pool.size() / 2);
  for (weft::Task<>& task : pool) task.interrupt();
}

TEST_F(Hooks, OthersRunDuringTheLookUpOfANameButNotOfDigits) {
  for (const std::string host : {"localhost", "127.0.0.1"}) {
    spawn_hooked([&] {
      const weft::Task bystander = weft::spawn([] {});
      addrinfo hints = {}, *found = nullptr;
      hints.ai_family = AF_INET;
      ASSERT_EQ(getaddrinfo(host.c_str(), "80", &hints, &found), 0);
      std::memcpy(&address.v4, found->ai_addr, sizeof address.v4);
      freeaddrinfo(found);
      EXPECT_EQ(address.text(), "127.0.0.1:80");
      EXPECT_EQ(bystander.done(), host == "localhost");
    }).join();
  }
}

TEST_F(Hooks, AStreamsBufferIsNeverLeftHalfSent) {
  const Ends ends = pipe_ends();
  std::string received;
  std::jthread reader([&] { usleep(20'000), received = read_to_end(ends[0]); });
  std::ofstream stream("/proc/self/fd/" + std::to_string(ends[1]));
  close_now(ends[1]);
  std::string sent;
  const auto print = [&] {
    for (int i = 0; i < 200; ++i, weft::yield()) {
      const std::string line = std::to_string(i) + std::string(i * 10, '.') + "\n";
      sent += line;
      stream << line;
      if (i % 3 == 0) stream.flush();
    }
  };
  weft::Task first = spawn_hooked(print), second = spawn_hooked(print);
  first.join();
  second.join();
  stream.close();
  reader.join();
  EXPECT_TRUE(received == sent);
}

TEST_F(Hooks, AChildOfVforkLeavesItsParentsThreadsAlone) {
  const Ends ends = unix_ends();
  char byte = 0;
  weft::Task reader = spawn_hooked([&] { return outcome(read(ends[0], &byte, 1)); });
  spawn_hooked([&] {
    const weft::Task bystander = weft::spawn([] {});
    // NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork, clang-analyzer-unix.Vfork)
    const pid_t child = vfork();
    if (child == 0) close(ends[0]), usleep(1), _exit(0);
    // NOLINTEND(clang-analyzer-security.insecureAPI.vfork, clang-analyzer-unix.Vfork)
    EXPECT_FALSE(bystander.done());
    waitpid(child, nullptr, 0);
    EXPECT_TRUE(weft::hooks_enabled());
  }).join();
  EXPECT_EQ(write(ends[1], "x", 1), 1);
  EXPECT_EQ(reader.join(), 1);
}

TEST_F(Hooks, WeftsOwnCallsKeepTheirTimeoutsOnAHookedThread) {
  spawn_hooked([] {
    char buffer[8];
    weft::Socket server = weft::Socket::listen(weft::Address::loopback()).value();
    EXPECT_TRUE(server.accept(1ms).timed_out());
    weft::Socket client = weft::Socket::connect(server.local_address()).value();
    EXPECT_TRUE(client.read(buffer, 1ms).timed_out());
    weft::Pipe pipe = weft::make_pipe().value();
    EXPECT_TRUE(pipe.reader.read(buffer, 1ms).timed_out());
    EXPECT_TRUE(pipe.writer.write(pattern(1 << 20), 1ms).timed_out());
  }).join();
}

// Each connection wakes all three. A loser that blocked in accept would never see `stop` close.
TEST_F(Hooks, ProcessesThatShareAListenerNeverBlockInAccept) {
  const int server = listener();
  const Ends stop = pipe_ends();
  std::array<pid_t, 3> children{};
  for (pid_t& child : children) {
    if ((child = fork()) != 0) continue;
    alarm(30);
    close(stop[1]);
    spawn_hooked([&] {
      for (;;) close(accept(server, nullptr, nullptr));
    }).detach();
    weft::enable_hooks();
    read_to_end(stop[0]);
    _exit(0);
  }
  // The race is too narrow to count on, so also see that nobody accepts out of turn.
  ASSERT_EQ(lockf(server, F_LOCK, 0), 0);
  pollfd served = {tcp_socket(), POLLIN, 0};
  EXPECT_EQ(dial(served.fd), 0);
  EXPECT_EQ(poll(&served, 1, 100), 0);
  ASSERT_EQ(lockf(server, F_ULOCK, 0), 0);
  EXPECT_EQ(poll(&served, 1, -1), 1);
  for (int i = 0; i < 200; ++i) {
    const int client = tcp_socket();
    ASSERT_EQ(dial(client), 0);
    read_to_end(client);
    close_now(client);
  }
  close_now(stop[1]);
  for (const pid_t child : children) {
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
}

TEST_F(Hooks, WorkWithOneSchedulerInEachOsThread) {
  const Ends ends = unix_ends();
  const auto volley = [](int fd) {
    spawn_hooked([fd] {
      char byte = 0;
      for (int i = 0; i < 200; ++i) ASSERT_TRUE(write(fd, "x", 1) == 1 && read(fd, &byte, 1) == 1);
    }).join();
  };
  const std::jthread one(volley, ends[0]), two(volley, ends[1]);
}

TEST_F(Hooks, FortifiedCallsStillCheckTheirBuffers) {
  static char byte;
  static pollfd one;
  static volatile std::size_t two = 2;
  EXPECT_DEATH(__read_chk(-1, &byte, two, 1), "");
  EXPECT_DEATH(__recv_chk(-1, &byte, two, 1, 0), "");
  EXPECT_DEATH(__recvfrom_chk(-1, &byte, two, 1, 0, nullptr, nullptr), "");
  EXPECT_DEATH(__poll_chk(&one, two, 0, sizeof one), "");
}

}  // namespace
