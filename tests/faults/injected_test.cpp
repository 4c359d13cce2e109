// The system lets the kernel down. Each time the caller must get an error that it can handle, with
// no leak, no spin and no lost wake-up.
#include <co_routine.h>
#include <st.h>
#include <sys/resource.h>

#include "faults/apis.hpp"

using namespace harness;
using namespace weft;

namespace {

// Each errand uses much of one interface, tidies up, and returns 0 or the first error.

int cpp_errand() {
  try {
    Ends ends = tcp_ends();
    const SharedStacks stacks(2);
    const int key = create_key().value_or(0);
    Coroutine coroutine([] { suspend(); });
    coroutine.resume();
    Task writer = spawn({.name = "a name too long to be kept in a string's own bytes"}, [&] {
      const Status slept = sleep_for(1us);
      ends.far.write("x");
      return slept;
    });
    spawn({.shared = stacks}, [&] { return set_specific(key, &ends); }).join().check();
    char byte = 0;
    ends.near.read({&byte, 1}, 1h).value();
    writer.join().check();
    return 0;
  } catch (const std::system_error& error) {
    return error.code().value();
  }
}

int st_errand() {
  int fds[2] = {-1, -1};
  socketpair(AF_UNIX, SOCK_STREAM, 0, fds);
  const AtEnd close_both{[&] { close(fds[0]), close(fds[1]); }};
  if (st_init() != 0) return errno;
  st_netfd_t near = st_netfd_open(fds[0]);
  if (!near) return errno;
  const AtEnd free_near{[&] { st_netfd_free(near); }};
  st_cond_t condition = st_cond_new();
  if (!condition) return errno;
  const AtEnd destroy{[&] { st_cond_destroy(condition); }};
  if (st_cond_timedwait(condition, 1) != 0 && errno != ETIME) return errno;
  const auto write_one = [](void* fd) {
    return write(*static_cast<int*>(fd), "x", 1) ? fd : nullptr;
  };
  st_thread_t writer = st_thread_create(write_one, &fds[1], 1, 0);
  if (!writer) return errno;
  const AtEnd join{[&] { st_thread_join(writer, nullptr); }};
  char byte = 0;
  return st_read(near, &byte, 1, 3'600'000'000) == 1 ? 0 : errno;
}

int co_errand() {
  static int error = 0;
  const auto routine = [](void*) -> void* {
    pollfd never = {STDERR_FILENO, POLLPRI, 0};
    error = co_setspecific(0, &error);
    if (error == 0) error = co_poll(co_get_epoll_ct(), &never, 1, 1) < 0 ? errno : 0;
    return nullptr;
  };
  stCoRoutine_t* coroutine = nullptr;
  if (co_create(&coroutine, nullptr, routine, nullptr) != 0) return errno;
  co_resume(coroutine);
  while (reinterpret_cast<Thread*>(coroutine)->state != State::zombie) yield();
  co_release(coroutine);
  return error;
}

// Fails the first call, then in a fresh kernel the second, and so on until the errand makes no
// more.
void fail_each_call(taps::Tap& tap, int error, long times) {
  for (int (*errand)() : {cpp_errand, st_errand, co_errand}) {
    int errors = 0;
    for (long call = 0, failures = -1; failures != tap.failures; ++call) {
      const auto before = resources_at_start();
      failures = tap.failures;
      tap.fail(error, call, times);
      const int result = errand();
      tap.restore();
      const int second_try = errand();
      stop();
      const auto after = resources();
      ASSERT_EQ(after, before) << "after failing call " << call;
      ASSERT_TRUE(result == 0 || result == error) << "call " << call << " gave " << result;
      ASSERT_EQ(second_try, 0) << "after failing call " << call;
      errors += result != 0 ? 1 : 0;
    }
    EXPECT_GT(errors, 0);
  }
}

}  // namespace

TEST(Injected, AnyAllocationMayFail) { fail_each_call(taps::allocation, ENOMEM, 1); }
TEST(Injected, AnyMmapMayFail) { fail_each_call(taps::mmap, ENOMEM, LONG_MAX); }
TEST(Injected, EpollCreateMayFail) { fail_each_call(taps::epoll_create, EMFILE, LONG_MAX); }
TEST(Injected, AnyEpollCtlMayFail) { fail_each_call(taps::epoll_ctl, ENOSPC, LONG_MAX); }

TEST(Injected, AnyGuardMayFail) {
  taps::imitate_old_linux();
  fail_each_call(taps::mprotect, ENOMEM, LONG_MAX);
}

TEST(Injected, NoMemoryToEvictAThreadIsFatalAndSaysSo) {
  const auto evict = [] {
    const SharedStacks stacks(1);
    Coroutine first({.name = "first", .shared = stacks}, [] { suspend(); });
    Coroutine second({.shared = stacks}, [] {});
    first.resume();
    taps::allocation.fail(ENOMEM);
    second.resume();
  };
  EXPECT_DEATH(evict(), "no memory to save [0-9]+ bytes of coroutine 2 \"first\"");
}

TEST(Injected, AcceptReportsRunningOutOfDescriptorsAndLosesNoClient) {
  Socket listener = listen_on_loopback();
  Task server = spawn([&] { return code(listener.accept()); });
  yield();
  taps::accept.fail(EMFILE);
  Socket client = Socket::connect(listener.local_address()).value();
  client.write("patient");
  EXPECT_EQ(server.join(), EMFILE);
  EXPECT_EQ(taps::accept.failures, 1);

  const long waits = taps::os_wait.calls;
  sleep_for(5ms);
  EXPECT_LE(taps::os_wait.calls - waits, 3);  // the client in the queue causes no spin
  taps::accept.restore();
  Socket accepted = listener.accept().value();
  EXPECT_EQ(read_text(accepted), "patient");
}

TEST(Injected, AcceptPassesOverAConnectionThatDiedInTheQueue) {
  Socket listener = listen_on_loopback();
  for (const int error : {ECONNABORTED, EPROTO, ENOPROTOOPT, ENETDOWN, ENETUNREACH, ENONET,
                          EHOSTDOWN, EHOSTUNREACH}) {
    const Socket client = Socket::connect(listener.local_address()).value();
    taps::accept.fail(error, 0, 1);
    EXPECT_EQ(code(listener.accept()), 0);
  }
}

TEST(Scale, AServerAtItsRealDescriptorLimitCanStillWait) {
  Socket listener = listen_on_loopback();
  const Socket client = Socket::connect(listener.local_address()).value();
  const rlimit few = {64, 64};
  ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &few), 0);
  int last = -1;
  for (int fd = 0; fd >= 0; fd = dup(listener.fd())) last = fd;
  EXPECT_EQ(code(listener.accept()), EMFILE);
  EXPECT_EQ(code(sleep_for(1ms)), 0);
  close(last);
  Socket accepted = listener.accept().value();
  EXPECT_EQ(read_text(accepted, 1ms), "ETIME");
}

TEST_P(EachApi, AStormOfSignalsNeitherEndsNorProlongsAWait) {
  Ends ends = unix_ends();
  const SignalStorm storm(500us, [](int) {});
  api.run({[&] {
    const auto start = time_now();
    pollfd silent = {ends.near.fd(), POLLIN, 0};
    api.sleep(10);
    EXPECT_EQ(api.poll(&silent, 1, 10), 0);
    EXPECT_EQ(read_text(ends.near, 10ms), "ETIME");
    EXPECT_GE(time_now() - start, 30ms);
  }});
}

TEST(Injected, EintrFromAnySystemCallIsRetried) {
  for (taps::Tap* tap : {&taps::os_wait, &taps::accept, &taps::receive, &taps::send}) {
    tap->fail(EINTR, 0, 100);
  }
  Ends ends = tcp_ends();
  const Task writer = spawn([&] { sleep_for(1ms), ends.far.write("x"); });
  EXPECT_EQ(read_text(ends.near, 1h), "x");
  for (taps::Tap* tap : {&taps::os_wait, &taps::accept, &taps::receive, &taps::send}) {
    EXPECT_GT(tap->failures, 0);
  }
}

TEST(Injected, ShortWritesLoseNothing) {
  Ends ends = tcp_ends();
  taps::most_bytes_per_send = 7;
  std::string sent = pattern(300), got(3 * sent.size(), '\0');
  EXPECT_TRUE(ends.near.write(sent));
  st_netfd_t handle = st_netfd_open(ends.near.release());
  const iovec pieces[] = {{sent.data(), 100}, {nullptr, 0}, {sent.data() + 100, 200}};
  EXPECT_EQ(st_writev(handle, pieces, 3, ST_UTIME_NO_TIMEOUT), 300);

  taps::send.fail(ENOBUFS, 2, 1);
  std::size_t rest = sent.size();
  EXPECT_EQ(st_write_resid(handle, sent.data(), &rest, ST_UTIME_NO_TIMEOUT), -1);
  EXPECT_EQ(errno, ENOBUFS);
  EXPECT_EQ(rest, 300U - 14);
  EXPECT_EQ(st_write_resid(handle, sent.data() + 14, &rest, ST_UTIME_NO_TIMEOUT), 0);
  st_netfd_close(handle);
  EXPECT_EQ(ends.far.read_fully(got).value(), got.size());
  EXPECT_TRUE(got == sent + sent + sent);
}

TEST(Injected, AResetWakesEveryWaiterAndRaisesNoSignal) {
  Ends ends = tcp_ends();
  const int small = 4096;
  setsockopt(ends.near.fd(), SOL_SOCKET, SO_SNDBUF, &small, sizeof small);
  Task reader = spawn([&] { return read_text(ends.near); });
  Task writer = spawn([&] { return code(ends.near.write(std::string(8 << 20, 'x'))); });
  sleep_for(1ms);
  ends.far.close();  // with bytes unread, which sends a reset
  // Linux tells only the first who asks.
  const std::pair outcome(reader.join(), writer.join());
  EXPECT_TRUE(outcome == std::pair(std::string("ECONNRESET"), EPIPE) ||
              outcome == std::pair(std::string(), ECONNRESET));
  EXPECT_EQ(code(ends.near.write("x")), EPIPE);
}
