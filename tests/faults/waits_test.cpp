// Waits end when they should: not with a false timeout, and not long after because others are busy.
#include <netinet/in.h>
#include <st.h>

#include "faults/apis.hpp"

using namespace harness;
using namespace weft;

namespace {

// The whole program stands still, as for a slow disk or a SIGSTOP.
void stall(std::chrono::nanoseconds length) {
  for (const auto end = time_now() + length; time_now() < end;) usleep(1000);
}

// Until the coarse clock, by which the kernel shares out turns, has moved on.
void compute_for_a_tick() {
  for (const Nanos start = coarse_now(); coarse_now() < start + 2 * max_neglect;) continue;
}

// Calls `busy` until a sleeper has woken and run, and returns how often that was.
int calls_until_a_sleeper_runs(const std::function<void()>& busy) {
  const Task sleeper = spawn([] { sleep_for(1ms); });
  yield();
  int calls = 0;
  for (; !sleeper.done() && calls < 100; ++calls) {
    compute_for_a_tick();
    busy();
  }
  return calls;
}

File temporary_file() { return File::adopt(dup(fileno(tmpfile()))).value(); }

}  // namespace

TEST(Timeouts, BytesThatCameInTimeCountAfterAStall) {
  std::vector<Ends> pairs(300);  // more than epoll reports at once
  std::vector<Task<std::string>> readers;
  for (Ends& ends : pairs) {
    ends = unix_ends();
    readers.push_back(spawn([&ends] { return read_text(ends.near, 1s); }));
  }
  yield();
  for (Ends& ends : pairs) ASSERT_EQ(::write(ends.far.fd(), "x", 1), 1);
  stall(1100ms);
  for (Task<std::string>& reader : readers) EXPECT_EQ(reader.join(), "x");
}

TEST(Timeouts, AWriteGoesOnWhileItsPeerMakesRoom) {
  use_virtual_clock();
  Ends ends = unix_ends();  // Linux reports room only once three quarters of it are free
  const std::string bytes = pattern(1 << 20);
  Task reader = spawn([&] {
    std::size_t got = 0;
    while (got < bytes.size() && sleep_for(100ms)) got += read_text(ends.far, 1h, 50'000).size();
  });
  EXPECT_EQ(code(ends.near.write(bytes, 150ms)), 0);
  reader.interrupt();
}

TEST(Timeouts, BytesUnderTheLowWaterMarkAreRead) {
  Ends ends = tcp_ends();
  const int low = 100;
  setsockopt(ends.near.fd(), SOL_SOCKET, SO_RCVLOWAT, &low, sizeof low);
  EXPECT_EQ(read_text(ends.near, 1ms), "ETIME");  // now epoll has it
  for (const bool at_once : {true, false}) {
    ends.far.write(pattern(120));
    EXPECT_EQ(read_text(ends.near, 1h, 256).size(), 120U);
    ends.far.write("tail");
    if (!at_once) stall(50ms);
    EXPECT_EQ(read_text(ends.near, at_once ? Timeout(200ms) : forever, 256), "tail");
  }
}

TEST(Timeouts, SetInAHotLoopAreNeverEarly) {
  Condition quiet;
  std::vector<Task<std::chrono::nanoseconds>> waiters(100);
  sleep_for(1ms);
  stall(100ms);  // the idle thread's reading of the clock is that old now
  for (auto& waiter : waiters) {
    waiter = spawn([&] {
      const auto start = time_now();
      EXPECT_EQ(code(quiet.wait(1s)), ETIME);
      return time_now() - start;
    });
  }
  for (auto& waiter : waiters) EXPECT_GE(waiter.join(), 1s);
}

TEST(Timeouts, OfAnOrdinaryProgramCountFromTheCall) {
  Condition quiet;
  sleep_for(1ms);
  Task waiter = spawn([&] { return code(quiet.wait(1s)); });
  yield();
  stall(1100ms);
  sleep_for(1ms);
  EXPECT_TRUE(waiter.done());
}

TEST(Turns, AreSharedByTimeAndNotByCount) {
  bool done = false;
  const Task other = spawn([&] {
    while (!done) yield();
  });
  EXPECT_LT(calls_until_a_sleeper_runs([] { yield(); }), 5);
  done = true;
}

TEST(Turns, ComeWhileTheSameThreadIsWokenAgainAndAgain) {
  Condition more;
  Task consumer = spawn([&] {
    while (more.wait()) continue;
  });
  EXPECT_LT(calls_until_a_sleeper_runs([&] { more.signal(), yield(); }), 5);
  consumer.interrupt();
}

TEST(Turns, ReadsAndWritesThatKeepSucceedingGiveWay) {
  Ends ends = unix_ends();
  File zeros = File::adopt(open("/dev/zero", O_RDONLY)).value(), file = temporary_file();
  st_netfd_t st_zeros = st_open("/dev/zero", O_RDONLY, 0);
  char byte[1];
  for (const std::function<void()>& busy :
       Bodies{[&] { ends.near.write("x"); }, [&] { read_text(zeros); }, [&] { file.write("x"); },
              [&] { st_read(st_zeros, byte, 1, ST_UTIME_NO_TIMEOUT); }}) {
    EXPECT_LT(calls_until_a_sleeper_runs(busy), 8);
  }
  st_netfd_close(st_zeros);
}

TEST(Turns, EvenWithACoroutineInBetween) {
  File zeros = File::adopt(open("/dev/zero", O_RDONLY)).value();
  Coroutine consumer([] {
    while (suspend()) continue;
  });
  EXPECT_LT(calls_until_a_sleeper_runs([&] { read_text(zeros), consumer.resume(); }), 8);
}

TEST(Turns, ACoroutineThatGivesWayKeepsItsResumersWaiting) {
  use_virtual_clock();
  File zeros = File::adopt(open("/dev/zero", O_RDONLY)).value();
  int values = 0;
  Coroutine inner([&] {
    for (;; suspend()) read_text(zeros), ++values;
  });
  Coroutine outer([&] {
    for (;; suspend()) inner.resume();
  });
  const Task bystander = spawn([] {});
  for (int asked = 1; asked <= 1000; ++asked) {
    outer.resume();
    ASSERT_EQ(values, asked);
  }
  EXPECT_TRUE(bystander.done());
}

TEST(Turns, AResumerMayBeDestroyedWhileItsCoroutineGivesWay) {
  use_virtual_clock();
  File zeros = File::adopt(open("/dev/zero", O_RDONLY)).value();
  int reads = 0;
  {
    Coroutine outer([&] {
      yield();
      Coroutine([&] {
        for (; reads < 1000; ++reads) read_text(zeros);
      }).resume();
      for (;;) suspend();
    });
    outer.resume();
    yield();
    ASSERT_TRUE(is_resuming(outer.thread()));
  }
  EXPECT_EQ(reads, 1000);
}

TEST(Turns, ThreadsMayShareTheBufferOfASendThatDoesNotBlock) {
  use_virtual_clock();
  Ends ends = unix_ends();
  char shared = 0;
  int changes = 0, wrong = 0;
  const auto attempt = [&](char letter) { return wrong += shared != letter, 1; };
  const auto send = [&](char letter) {
    for (int i = 0; i < 1000; ++i) {
      changes += std::exchange(shared, letter) != letter;
      std::ignore = ends.near.when_ready(POLLOUT, forever, here(), [&] { return attempt(letter); });
    }
  };
  const Task other = spawn([&] { send('a'); });
  send('b');
  EXPECT_EQ(wrong, 0);
  EXPECT_GT(changes, 2);
}

TEST(Turns, GivingWayKeepsAnInterruptAndNoticesAClose) {
  use_virtual_clock();
  File zeros = File::adopt(open("/dev/zero", O_RDONLY)).value();
  const Task closer = spawn([&] { yield(), zeros.close(); });
  interrupt(this_thread());
  std::string got;
  while ((got = read_text(zeros, forever, 1)).size() == 1) continue;
  EXPECT_EQ(got, "EBADF");
  EXPECT_TRUE(this_thread().interrupted);
}

TEST(Turns, AnInterruptLeavesTheWritingOfARegularFileAlone) {
  use_virtual_clock();
  File file = temporary_file();
  interrupt(this_thread());
  for (int i = 0; i < 1000; ++i) ASSERT_TRUE(file.write("x"));
  EXPECT_TRUE(this_thread().interrupted);
}

TEST(Turns, ThreadsMayShareTheBufferOfAWriteToARegularFile) {
  use_virtual_clock();
  File file = temporary_file();
  char shared[1];
  const auto log = [&](char letter) {
    for (int i = 0; i < 1000; ++i) shared[0] = letter, file.write({shared, 1});
  };
  spawn([&] {
    const Task other = spawn([&] { log('a'); });
    log('b');
  }).join();
  std::string all(2000, '\0');
  ASSERT_EQ(pread(file.fd(), all.data(), all.size(), 0), 2000);
  EXPECT_EQ(std::ranges::count(all, 'a'), 1000);
  EXPECT_LT(all.find('a'), 1000U);
}

TEST(Acceptors, AConnectionWakesOnlyAFewOfThem) {
  Socket listener = listen_on_loopback();
  std::vector<Task<>> pool(200);
  for (Task<>& each : pool) {
    each = spawn([&] {
      while (Result<Socket> client = listener.accept()) client->write("x");
    });
  }
  yield();
  const std::uint64_t switches = scheduler.switches;
  for (int i = 0; i < 10; ++i) {
    Socket client = Socket::connect(listener.local_address()).value();
    EXPECT_EQ(read_text(client), "x");
  }
  EXPECT_LT(scheduler.switches - switches, 150U);
  listener.close();  // which ends them all
}

TEST(Acceptors, OneEventForABurstReachesEnoughOfThem) {
  Socket listener = listen_on_loopback();
  std::vector<Task<int>> pool(20);
  for (Task<int>& each : pool) each = spawn([&] { return code(listener.accept()); });
  yield();
  const Address address = listener.local_address();
  std::vector<File> clients;
  while (clients.size() < pool.size()) {
    const int fd = socket(AF_INET, SOCK_STREAM, 0);
    ASSERT_EQ(connect(fd, &address.any, address.size()), 0);
    clients.push_back(File::adopt(fd).value());
  }
  for (Task<int>& each : pool) EXPECT_EQ(each.join(), 0);
}

TEST(Acceptors, ATurnThatIsNotTakenPassesOn) {
  for (const bool released : {false, true}) {
    static Socket listener;
    listener = listen_on_loopback();
    const auto accept_once = [](void*) -> void* {
      return std::ignore = listener.accept(), nullptr;
    };
    Thread& first = *create_thread(accept_once, nullptr, Role::coroutine).value();
    resume(first);
    Task second = spawn([] { return code(listener.accept()); });
    yield();
    const Address address = listener.local_address();
    const File client = File::adopt(socket(AF_INET, SOCK_STREAM, 0)).value();
    std::ignore = connect(client.fd(), &address.any, address.size());
    while (first.state == State::parked) yield();  // the idle thread queues it behind this thread
    if (released)
      release(first);
    else
      interrupt(first);
    EXPECT_EQ(second.join(), 0);
    if (!released) release(first);
  }
}
