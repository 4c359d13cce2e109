// What epoll(7) warns of: reused numbers, edges, regular files and fork.
#include <netinet/tcp.h>
#include <st.h>
#include <sys/mman.h>

#include <random>

#include "faults/apis.hpp"

using namespace harness;
using namespace weft;

namespace {

constexpr int patience = 10'000;  // milliseconds, for what should come at once

// Blocks the whole OS thread, so that the event happens and the kernel does not see it.
void await_behind_the_kernels_back(const File& file, short events) {
  pollfd wanted = {file.fd(), events, 0};
  ASSERT_EQ(::poll(&wanted, 1, patience), 1);
}

// A connection whose near end epoll already knows.
Ends watched(Ends ends) {
  const int on = 1;
  setsockopt(ends.far.fd(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  EXPECT_EQ(read_text(ends.near, 0s), "ETIME");
  return ends;
}

}  // namespace

TEST(Reuse, NoOldEventReachesTheNewDescriptorAndNoNewOneIsLost) {
  for (const bool with_dup : {false, true}) {
    Ends old = watched(unix_ends());
    const int number = old.near.fd();
    const File copy = with_dup ? File::adopt(fcntl(number, F_DUPFD, 100)).value() : File();
    old.near.close();
    Ends fresh = unix_ends();
    ASSERT_EQ(fresh.near.fd(), number);

    Task reader = spawn([&] { return read_text(fresh.near); });
    yield();
    const long attempts = taps::receive.calls;
    old.far.write("old");
    sleep_for(1ms);
    EXPECT_EQ(taps::receive.calls, attempts);
    fresh.far.write("new");
    EXPECT_EQ(reader.join(), "new");
  }
}

TEST_P(EachApi, PollFollowsANumberThatWasClosedAndReusedBehindItsBack) {
  use_virtual_clock();
  for (const bool with_dup : {false, true}) {
    Ends old = unix_ends(), fresh = unix_ends();
    const int number = with_dup ? dup(old.near.fd()) : old.near.release();
    api.run({[&] {
               pollfd wanted = {number, POLLIN, 0};
               EXPECT_EQ(api.poll(&wanted, 1, 1), 0);
               dup2(fresh.near.fd(), number);
               const auto start = time_now();
               EXPECT_EQ(api.poll(&wanted, 1, patience), 1);
               EXPECT_LT(time_now() - start, 1s);
             },
             [&] { api.sleep(5), old.far.write("old"), api.sleep(5), fresh.far.write("new"); }});
    close(number);
  }
}

TEST(Reuse, ThoseWhoWaitForAClosedFileGetEbadfNotTheNextOnesBytes) {
  Ends old = unix_ends();
  Task reader = spawn([&] { return read_text(old.near); });
  Task poller = spawn([&] { return code(old.near.wait_until_ready(POLLIN)); });
  yield();
  const int number = old.near.fd();
  old.near.close();
  Ends fresh = unix_ends();
  ASSERT_EQ(fresh.near.fd(), number);
  fresh.far.write("new");
  EXPECT_EQ(reader.join(), "EBADF");
  EXPECT_EQ(poller.join(), EBADF);
  EXPECT_EQ(read_text(fresh.near), "new");
}

TEST(Reuse, NorIsAWaitThatWasAboutToSucceedMovedToTheNextFile) {
  use_virtual_clock();
  Ends old = unix_ends();
  old.far.write("old");
  Task poller = spawn([&] { return code(old.near.wait_until_ready(POLLIN, 1h)); });
  yield();
  old.near.close();
  const Ends fresh = unix_ends();
  EXPECT_EQ(poller.join(), EBADF);
}

TEST(Reuse, StHandlesFollowTheirNumberToo) {
  ASSERT_EQ(st_init(), 0);
  int number = -1;
  for (int round = 0; round < 3; ++round) {
    Ends ends = unix_ends();
    if (round == 0) number = ends.near.fd();
    ASSERT_EQ(ends.near.fd(), number);
    st_netfd_t handle = st_netfd_open_socket(ends.near.release());
    const Task writer = spawn([&] { ends.far.write("x"); });
    char byte = 0;
    EXPECT_EQ(st_read(handle, &byte, 1, ST_UTIME_NO_TIMEOUT), 1);
    close(number);  // first, as programs often do
    st_netfd_free(handle);
  }
}

TEST(Edges, TheEndBehindTheDataIsSeen) {
  Ends ends = watched(tcp_ends());
  ends.far.write("last words");
  shutdown(ends.far.fd(), SHUT_WR);
  await_behind_the_kernels_back(ends.near, POLLRDHUP);
  watched(unix_ends());  // makes epoll look, and report both as one event
  EXPECT_EQ(read_text(ends.near), "last words");
  EXPECT_EQ(read_text(ends.near), "");
  EXPECT_EQ(read_text(ends.near), "");
}

TEST(Edges, BytesBehindUrgentDataAreSeen) {
  Ends ends = watched(tcp_ends());
  Task reader = spawn([&] {
    const std::string first = read_text(ends.near);
    return first + read_text(ends.near);
  });
  yield();
  ends.far.write("ab");
  send(ends.far.fd(), "!", 1, MSG_OOB);
  ends.far.write("cd");
  await_behind_the_kernels_back(ends.near, POLLPRI);
  EXPECT_EQ(reader.join(), "abcd");
}

TEST(Edges, QueuedDatagramsAllArrive) {
  Ends ends = watched(unix_ends(SOCK_DGRAM));
  launch([&] {
    for (const char* text : {"one", "", "three"}) ends.far.write(text);
  });
  for (const char* text : {"one", "", "three"}) EXPECT_EQ(read_text(ends.near), text);
}

TEST(Edges, AZeroTimeoutFindsBytesThatCameAfterAShortRead) {
  Ends ends = watched(tcp_ends());
  for (const char* text : {"one", "two"}) {
    ends.far.write(text);
    await_behind_the_kernels_back(ends.near, POLLIN);
    EXPECT_EQ(read_text(ends.near, 0s), text);
  }
  ends.far.write("three");
  await_behind_the_kernels_back(ends.near, POLLIN);
  interrupt(this_thread());
  EXPECT_EQ(read_text(ends.near), "three");
}

TEST(Edges, AReadThatFillsItsBufferLeavesTheRestReadable) {
  Ends ends = watched(tcp_ends());
  launch([&] { ends.far.write("abcdefgh"); });
  for (const char* piece : {"ab", "cd", "ef"}) EXPECT_EQ(read_text(ends.near, forever, 2), piece);
  EXPECT_TRUE(ends.near.wait_until_ready(POLLIN));
  EXPECT_EQ(read_text(ends.near, forever, 2), "gh");
}

TEST_P(EachApi, PollIsLevelTriggered) {
  Ends ends = watched(tcp_ends());
  api.run({[&] {
             pollfd wanted = {ends.near.fd(), POLLIN, 0};
             EXPECT_EQ(api.poll(&wanted, 1, patience), 1);
             EXPECT_EQ(read_text(ends.near, forever, 1), "a");
             for (const int limit : {0, patience}) EXPECT_EQ(api.poll(&wanted, 1, limit), 1);
             EXPECT_EQ(read_text(ends.near), "b");
             EXPECT_EQ(api.poll(&wanted, 1, 0), 0);
           },
           [&] { ends.far.write("ab"); }});
}

TEST(Edges, AHangUpWakesAReaderAndAWriter) {
  ASSERT_TRUE(start());
  Pipe empty = make_pipe().value(), full = make_pipe().value();
  Task reader = spawn([&] { return read_text(empty.reader); });
  Task writer = spawn([&] { return code(full.writer.write(std::string(4 << 20, 'x'))); });
  yield();
  empty.writer.close();
  full.reader.close();
  EXPECT_EQ(reader.join(), "");
  EXPECT_EQ(writer.join(), EPIPE);
}

TEST(Edges, RandomPiecesOfAStreamAllArrive) {
  std::mt19937 random(7);
  for (int connection = 0; connection < 20; ++connection) {
    Ends ends = watched(tcp_ends());
    const std::string sent = pattern(2000);
    const auto dawdle = [&] { random() % 2 ? yield() : void(random() % 2 && sleep_for(0s)); };
    const Task writer = spawn([&] {
      for (std::size_t at = 0, size = 0; at < sent.size(); at += size) {
        dawdle();
        ends.far.write(sent.substr(at, size = 1 + random() % 100));
      }
      ends.far.close();
    });
    std::string got;
    for (std::string piece = "-"; !piece.empty(); got += piece) {
      dawdle();
      piece = read_text(ends.near, forever, 1 + random() % 200);
    }
    EXPECT_TRUE(got == sent) << "connection " << connection;
  }
}

TEST_P(EachApi, ARegularFileIsAlwaysReady) {
  File file = File::adopt(open("/proc/self/exe", O_RDONLY)).value();
  api.run({[&] {
    pollfd wanted = {file.fd(), POLLIN, 0};
    EXPECT_EQ(api.poll(&wanted, 1, patience), 1);
    EXPECT_EQ(read_text(file, forever, 4), "\177ELF");
    wanted.events = POLLPRI;  // which it never has, so this one does go to epoll
    EXPECT_EQ(api.poll(&wanted, 1, 1), 0);
  }});
}

TEST_P(EachApi, ParentAndChildDoNotTakeEachOthersEvents) {
  Ends for_parent = watched(unix_ends()), for_child = watched(unix_ends());
  const pid_t child = fork();
  Socket& mine = child == 0 ? for_child.near : for_parent.near;
  Socket& theirs = child == 0 ? for_parent.far : for_child.far;
  api.run({[&] {
    for (int round = 0; round < 50; ++round) {
      if (child != 0) theirs.write("x");
      pollfd wanted = {mine.fd(), POLLIN, 0};
      if (round % 2) api.poll(&wanted, 1, INT_MAX);
      EXPECT_EQ(read_text(mine), "x");
      if (child == 0) theirs.write("x");
    }
  }});
  if (child == 0) _exit(HasFailure());
  EXPECT_EQ(status_of(child), 0);
}

TEST(Fork, ThreadsThatWereWaitingGoOnInTheChild) {
  use_virtual_clock();  // so that the idle thread gets a turn among them, however fast they are
  Ends ends = unix_ends();
  std::vector<Task<std::string>> readers(192);
  for (auto& reader : readers) reader = spawn([&] { return read_text(ends.near, forever, 1); });
  yield();
  const pid_t child = fork();
  if (child != 0) {
    EXPECT_EQ(status_of(child), 0);
  }
  ends.far.write(std::string(readers.size(), 'x'));
  for (auto& reader : readers) EXPECT_EQ(reader.join(), "x");
  if (child == 0) _exit(HasFailure());
}

TEST(Fork, AChildsCloseLeavesTheParentsWaitIntact) {
  Ends ends = watched(unix_ends());
  const pid_t child = fork();
  if (child == 0) ends.near.close(), _exit(0);
  EXPECT_EQ(status_of(child), 0);
  launch([&] { ends.far.write("x"); });
  EXPECT_EQ(read_text(ends.near), "x");
}

// Their threads are made untouchable, so that any look at one would crash.
TEST(Scale, SilentConnectionsAreNotEvenLookedAt) {
  ASSERT_TRUE(start());
  std::vector<Ends> silent(std::min(4000, descriptor_limit() / 2 - 50));
  std::vector<Task<>> waiters;
  for (Ends& ends : silent) {
    ends = unix_ends();
    waiters.push_back(spawn([&] { read_text(ends.near, 1h); }));
  }
  Ends busy = watched(unix_ends());
  Task echo = spawn([&] {
    while (read_text(busy.far) == "x") busy.far.write("y");
  });
  yield();

  std::vector<std::span<std::byte>> stacks;
  stacks.reserve(waiters.size());
  for (const Task<>& waiter : waiters) {
    stacks.emplace_back(waiter.thread().stack->low, waiter.thread().stack->size);
  }
  for (const auto& stack : stacks) ASSERT_EQ(mprotect(stack.data(), stack.size(), PROT_NONE), 0);
  const long waits = taps::os_wait.calls, changes = taps::epoll_ctl.calls;
  for (int i = 0; i < 100; ++i) busy.near.write("x"), read_text(busy.near);
  EXPECT_LE(taps::os_wait.calls - waits, 400);
  EXPECT_EQ(taps::epoll_ctl.calls, changes);
  for (const auto& stack : stacks) mprotect(stack.data(), stack.size(), PROT_READ | PROT_WRITE);

  busy.near.close();
  for (Ends& ends : silent) ends.far.close();
}
