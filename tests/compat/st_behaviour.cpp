// What st.h does, one case to a process: `st_behaviour CASE`. This is built against Weft and
// against State Threads 1.9, and test_state_threads.py says which must pass where.
#include <arpa/inet.h>
#include <fcntl.h>
#include <st.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>

#include <cfenv>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <vector>

namespace {

using namespace std::chrono_literals;
using Steady = std::chrono::steady_clock;
constexpr st_utime_t forever = ST_UTIME_NO_TIMEOUT;

void check(bool holds, const char* text, int line) {
  if (holds) return;
  std::fprintf(stderr, "line %d: %s (errno %d)\n", line, text, errno);
  _exit(1);
}
#define CHECK(condition) check(static_cast<bool>(condition), #condition, __LINE__)
#define FAILS(call, code) check((call) == -1 && errno == (code), #call " gives " #code, __LINE__)

std::map<std::string, void (*)()> cases;
// NOLINTBEGIN(bugprone-macro-parentheses): these declare functions
// A RAW_CASE calls st_init itself.
#define RAW_CASE(name)                                          \
  void name();                                                  \
  const bool name##_listed = cases.emplace(#name, name).second; \
  void name()
#define CASE(name)         \
  void name##_body();      \
  RAW_CASE(name) {         \
    CHECK(st_init() == 0); \
    name##_body();         \
  }                        \
  void name##_body()
// NOLINTEND(bugprone-macro-parentheses)

std::string events;

st_thread_t start(std::function<void()> body, bool joinable = true, int stack_size = 0) {
  const auto run = [](void* argument) -> void* {
    const std::unique_ptr<std::function<void()>> owned(
        static_cast<std::function<void()>*>(argument));
    (*owned)();
    return nullptr;
  };
  st_thread_t thread =
      st_thread_create(run, new std::function(std::move(body)), joinable, stack_size);
  CHECK(thread);
  return thread;
}

void join(st_thread_t thread) { CHECK(st_thread_join(thread, nullptr) == 0); }
void let_others_run() { CHECK(st_usleep(0) == 0); }
void interrupt_self() { st_thread_interrupt(st_thread_self()); }

void compute_for(Steady::duration length) {
  for (const auto end = Steady::now() + length; Steady::now() < end;) continue;
}

struct Pair {
  explicit Pair(int type = SOCK_STREAM) {
    int ends[2];
    CHECK(socketpair(AF_UNIX, type, 0, ends) == 0);
    near = st_netfd_open_socket(ends[0]);
    far = st_netfd_open_socket(ends[1]);
  }
  void send(const std::string& text) const {
    CHECK(st_write(far, text.data(), text.size(), forever) == std::ssize(text));
  }
  st_netfd_t near, far;
};

// A socket on a free loopback port.
struct Bound {
  explicit Bound(int type) : fd(st_netfd_open_socket(socket(AF_INET, type, 0))) {
    socklen_t length = size;
    CHECK(bind(st_netfd_fileno(fd), address(), size) == 0);
    CHECK(getsockname(st_netfd_fileno(fd), address(), &length) == 0);
  }
  sockaddr* address() { return reinterpret_cast<sockaddr*>(&in); }
  static constexpr int size = sizeof(sockaddr_in);
  sockaddr_in in = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
  st_netfd_t fd;
};

int exit_status_of(const std::function<void()>& child) {
  const pid_t pid = fork();
  if (pid == 0) {
    alarm(20);
    child();
    _exit(0);
  }
  int status = -1;
  CHECK(waitpid(pid, &status, 0) == pid);
  return status;
}

rlimit descriptor_limits() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return limit;
}

char buffer[64];

// Starting

RAW_CASE(same_start_prepares_the_process) {
  std::signal(SIGPIPE, SIG_DFL);
  const rlimit low = {100, 500};
  CHECK(setrlimit(RLIMIT_NOFILE, &low) == 0);
  CHECK(st_init() == 0);
  st_thread_t primordial = st_thread_self();
  CHECK(primordial && st_init() == 0 && st_thread_self() == primordial);
  CHECK(std::signal(SIGPIPE, SIG_IGN) == SIG_IGN);
  CHECK(descriptor_limits().rlim_cur == 500 && st_getfdlimit() == 500);
  // The primordial thread is still on the process's stack, far larger than a thread's.
  volatile char large[1 << 20];
  for (volatile char& each : large) each = 1;
  let_others_run();
  CHECK(large[0] == 1);
}

RAW_CASE(same_start_settings_come_first) {
  CHECK(st_get_eventsys() == -1 && *st_get_eventsys_name() == 0);
  FAILS(st_set_eventsys(99), EINVAL);
  CHECK(st_set_eventsys(ST_EVENTSYS_SELECT) == 0);
  FAILS(st_set_eventsys(ST_EVENTSYS_SELECT), EBUSY);
  CHECK(st_set_utime_function([]() -> st_utime_t { return 42; }) == 0);
  CHECK(st_init() == 0);
  CHECK(st_utime() == 42 && st_utime_last_clock() == 42);
  FAILS(st_set_utime_function(nullptr), EINVAL);
}

CASE(same_start_leaves_switches_that_remember) {
  FAILS(st_set_eventsys(ST_EVENTSYS_DEFAULT), EBUSY);
  CHECK(st_timecache_set(1) == 0);
  CHECK(std::abs(st_time() - time(nullptr)) < 30);
  CHECK(std::abs(static_cast<time_t>(st_utime() / 1000000) - time(nullptr)) < 30);
  CHECK(st_timecache_set(0) == 1);
  CHECK(st_randomize_stacks(1) == 0);
  CHECK(st_randomize_stacks(0) == 1);
  const st_utime_t before = st_utime_last_clock();
  st_usleep(2000);
  CHECK(st_utime_last_clock() > before && st_utime_last_clock() <= st_utime());
}

// Order

CASE(same_order_is_first_come_and_nothing_switches) {
  st_cond_t condition = st_cond_new();
  st_mutex_t mutex = st_mutex_new();
  st_mutex_lock(mutex);
  st_thread_t sleeper = start([] { st_sleep(-1), events += 'i'; });
  start([&] { st_mutex_lock(mutex), events += 'u'; });
  start([&] { st_cond_wait(condition), events += 's'; });
  let_others_run();
  start([] { events += 'c'; });
  st_cond_signal(condition);
  st_mutex_unlock(mutex);
  st_thread_interrupt(sleeper);
  CHECK(events.empty());
  let_others_run();
  CHECK(events == "csui");
}

CASE(same_order_of_timers_that_expire_together) {
  // Far enough apart that the moments between the calls cannot reorder them.
  for (const int n : {3, 1, 4, 2})
    start([n] { st_usleep(n * 100'000), events += std::to_string(n); });
  join(start([] { usleep(450'000); }));
  while (events.size() < 4) let_others_run();
  CHECK(events == "1234");
}

CASE(same_order_after_a_zero_sleep) {
  const Pair pair;
  start([&] { st_read(pair.near, buffer, 1, forever), events += 'r'; });
  let_others_run();
  pair.send("x");
  start([] { events += 't'; });
  let_others_run();
  CHECK(events == "tr");
}

// Exit

CASE(same_exit_equals_returning) {
  void* result = nullptr;
  const auto returns = [](void* value) { return value; };
  const auto exits = [](void* value) -> void* {
    st_thread_exit(value);
    return nullptr;
  };
  CHECK(st_thread_join(st_thread_create(returns, &events, 1, 0), &result) == 0);
  CHECK(result == &events);
  CHECK(st_thread_join(st_thread_create(exits, buffer, 1, 0), &result) == 0);
  CHECK(result == buffer);
}

CASE(same_exit_of_the_last_thread_ends_the_process) {
  const Pair pair;
  const int status = exit_status_of([&] {
    start([&] { st_usleep(1000), pair.send("last"); }, false);
    st_thread_exit(&events);
    _exit(1);
  });
  CHECK(status == 0 && st_read(pair.near, buffer, sizeof buffer, 0) == 4);
}

CASE(same_exit_from_main_waits_for_nobody) {
  start([] { st_sleep(-1); });
  let_others_run();
  start([] { _exit(1); });
}

// Join

CASE(same_join_errors) {
  FAILS(st_thread_join(st_thread_self(), nullptr), EINVAL);  // unjoinable comes before self
  FAILS(st_thread_join(start([] {}, false), nullptr), EINVAL);
  join(start([] { FAILS(st_thread_join(st_thread_self(), nullptr), EDEADLK); }));
  st_thread_t target = start([] { st_sleep(-1); });
  st_thread_t joiner = start([&] { FAILS(st_thread_join(target, nullptr), EINTR); });
  let_others_run();
  FAILS(st_thread_join(target, nullptr), EINVAL);
  st_thread_interrupt(joiner);
  join(joiner);
  st_thread_interrupt(target);
  join(target);
}

CASE(same_join_of_a_zombie_does_not_block) {
  st_thread_t zombie = start([] {});
  let_others_run();
  start([] { events += 'x'; });
  interrupt_self();
  join(zombie);
  CHECK(events.empty());
}

// Interrupt

CASE(same_interrupt_is_one_flag_taken_by_any_wait) {
  const Pair pair;
  st_mutex_t mutex = st_mutex_new();
  pollfd wanted = {st_netfd_fileno(pair.far), POLLOUT, 0};
  const std::function<long()> waits[] = {[] { return st_usleep(0); },
                                         [] { return st_sleep(1000); },
                                         [&] { return st_mutex_lock(mutex); },
                                         [] { return st_cond_wait(st_cond_new()); },
                                         [] { return st_thread_join(start([] {}), nullptr); },
                                         [&] { return st_read(pair.near, buffer, 1, forever); },
                                         [&] { return st_poll(&wanted, 1, 0); },
                                         [&] { return st_netfd_poll(pair.far, POLLOUT, forever); }};
  for (const auto& wait : waits) {
    interrupt_self();
    interrupt_self();
    FAILS(wait(), EINTR);
    let_others_run();
  }
}

CASE(same_interrupt_is_ignored_by_a_read_with_data) {
  const Pair pair;
  pair.send("x");
  interrupt_self();
  CHECK(st_read(pair.near, buffer, 1, forever) == 1);
  FAILS(st_usleep(0), EINTR);
}

CASE(same_interrupt_overrides_what_is_not_yet_seen) {
  st_cond_t condition = st_cond_new();
  st_thread_t signalled = start([&] { FAILS(st_cond_wait(condition), EINTR); });
  let_others_run();
  st_cond_signal(condition);
  st_thread_interrupt(signalled);
  join(signalled);

  // Both timers expire in one turn, and the first thread interrupts the second before it runs.
  st_thread_t timed_out = nullptr;
  start([&] { st_usleep(1000), st_thread_interrupt(timed_out); });
  timed_out = start([&] { FAILS(st_cond_timedwait(condition, 2000), EINTR); });
  start([] { compute_for(5ms); });
  join(timed_out);
}

CASE(same_interrupt_leaves_a_zombie_alone) {
  st_thread_t zombie = start([] { events += 'z'; });
  let_others_run();
  st_thread_interrupt(zombie);
  let_others_run();
  join(zombie);
  CHECK(events == "z");
}

CASE(same_interrupt_never_comes_from_a_signal) {
  static volatile sig_atomic_t signals = 0;
  struct sigaction action = {};
  action.sa_handler = [](int) { signals = 1; };
  sigaction(SIGALRM, &action, nullptr);
  const itimerval often = {{0, 1000}, {0, 1000}};
  setitimer(ITIMER_REAL, &often, nullptr);
  CHECK(st_usleep(20'000) == 0);
  FAILS(st_read(Pair().near, buffer, 1, 20'000), ETIME);
  CHECK(signals);
}

// Mutex

CASE(same_mutex_is_handed_to_its_first_waiter) {
  st_mutex_t mutex = st_mutex_new();
  CHECK(st_mutex_trylock(mutex) == 0);
  st_thread_t first = start([&] {
    CHECK(st_mutex_lock(mutex) == 0);
    FAILS(st_usleep(0), EINTR);
    events += '1';
    CHECK(st_mutex_unlock(mutex) == 0);
  });
  st_thread_t second = start([&] { st_mutex_lock(mutex), events += '2'; });
  let_others_run();
  CHECK(st_mutex_unlock(mutex) == 0);
  FAILS(st_mutex_trylock(mutex), EBUSY);
  st_thread_interrupt(first);
  join(second);
  CHECK(events == "12");
}

CASE(same_mutex_errors) {
  st_mutex_t mutex = st_mutex_new();
  FAILS(st_mutex_unlock(mutex), EPERM);
  CHECK(st_mutex_lock(mutex) == 0);
  FAILS(st_mutex_lock(mutex), EDEADLK);
  FAILS(st_mutex_destroy(mutex), EBUSY);
  join(start([&] { FAILS(st_mutex_unlock(mutex), EPERM); }));
  st_thread_t waiter = start([&] { FAILS(st_mutex_lock(mutex), EINTR); });
  let_others_run();
  st_thread_interrupt(waiter);
  CHECK(st_mutex_unlock(mutex) == 0);
  FAILS(st_mutex_destroy(mutex), EBUSY);  // the waiter is still inside st_mutex_lock
  join(waiter);
  CHECK(st_mutex_destroy(mutex) == 0);
}

// Condition

CASE(same_condition_wakes_in_order) {
  st_cond_t condition = st_cond_new();
  st_cond_signal(condition);  // not remembered
  for (const char name : {'a', 'b', 'c'}) start([=] { st_cond_wait(condition), events += name; });
  let_others_run();
  FAILS(st_cond_destroy(condition), EBUSY);
  st_cond_signal(condition);
  let_others_run();
  CHECK(events == "a");
  st_cond_broadcast(condition);
  FAILS(st_cond_destroy(condition), EBUSY);
  let_others_run();
  CHECK(events == "abc" && st_cond_destroy(condition) == 0);
}

// Timeouts

CASE(same_timeouts_expire_with_etime) {
  const Pair pair;
  Bound listener(SOCK_STREAM);
  listen(st_netfd_fileno(listener.fd), 1);
  pollfd wanted = {st_netfd_fileno(pair.near), POLLIN, 0};
  for (const st_utime_t timeout : {0, 1000}) {
    FAILS(st_cond_timedwait(st_cond_new(), timeout), ETIME);
    FAILS(st_read(pair.near, buffer, 1, timeout), ETIME);
    FAILS(st_netfd_poll(pair.near, POLLIN, timeout), ETIME);
    CHECK(!st_accept(listener.fd, nullptr, nullptr, timeout) && errno == ETIME);
    CHECK(st_poll(&wanted, 1, timeout) == 0);
  }
}

CASE(same_timeouts_measure_inactivity) {
  const Pair pair;
  start([&] {
    for (int i = 0; i < 30; ++i) st_usleep(20'000), pair.send("x");
  });
  CHECK(st_read_fully(pair.near, buffer, 30, 400'000) == 30);
}

CASE(same_timeouts_of_minus_one_last_until_interrupted) {
  st_thread_t seconds = start([] { FAILS(st_sleep(-1), EINTR); });
  st_thread_t micros = start([] { FAILS(st_usleep(forever), EINTR); });
  st_usleep(10'000);
  for (st_thread_t each : {seconds, micros}) st_thread_interrupt(each), join(each);
}

// Keys

CASE(same_keys_are_sixteen) {
  int key = -1;
  for (const int bad : {-1, 0, 16}) {
    FAILS(st_thread_setspecific(bad, buffer), EINVAL);
    CHECK(!st_thread_getspecific(bad));
  }
  CHECK(st_key_getlimit() == 16);
  for (int i = 0; i < 16; ++i) CHECK(st_key_create(&key, nullptr) == 0 && key == i);
  FAILS(st_key_create(&key, nullptr), EAGAIN);
}

void note_letter(void* letter) { events += *static_cast<char*>(letter); }
char letters[] = "abc";

CASE(same_keys_run_destructors) {
  int key = -1;
  st_key_create(&key, note_letter);
  st_thread_setspecific(key, &letters[2]);
  join(start([&] {
    CHECK(!st_thread_getspecific(key));
    for (const int i : {0, 0, 1}) CHECK(st_thread_setspecific(key, &letters[i]) == 0);
    CHECK(events == "a");
  }));
  CHECK(events == "ab" && st_thread_getspecific(key) == &letters[2]);
}

// Descriptors

CASE(same_descriptors_open_free_and_close) {
  int ends[2];
  CHECK(pipe(ends) == 0);
  st_netfd_t freed = st_netfd_open(ends[0]), closed = st_netfd_open(ends[1]);
  CHECK(st_netfd_fileno(freed) == ends[0] && (fcntl(ends[0], F_GETFL) & O_NONBLOCK));
  for (const int i : {0, 0, 1}) st_netfd_setspecific(freed, &letters[i], note_letter);
  st_netfd_setspecific(closed, &letters[2], note_letter);
  CHECK(st_netfd_getspecific(freed) == &letters[1]);
  st_netfd_free(freed);
  CHECK(st_netfd_close(closed) == 0 && events == "abc");
  CHECK(fcntl(ends[0], F_GETFD) >= 0);
  FAILS(fcntl(ends[1], F_GETFD), EBADF);
  CHECK(!st_open("/dev/null/nothing", O_RDONLY, 0) && errno == ENOTDIR);
  st_netfd_t zeros = st_open("/dev/zero", O_RDONLY, 0);
  CHECK(fcntl(st_netfd_fileno(zeros), F_GETFL) & O_NONBLOCK);
  CHECK(st_netfd_poll(zeros, POLLIN, forever) == 0 && st_read(zeros, buffer, 9, forever) == 9);
}

CASE(same_descriptors_keep_their_waiters) {
  const Pair pair;
  const auto reads = [&] { CHECK(st_read(pair.near, buffer, 1, forever) == 1); };
  st_thread_t first = start(reads), second = start(reads);
  let_others_run();
  FAILS(st_netfd_close(pair.near), EBUSY);
  pair.send("x");
  st_usleep(1000);
  FAILS(st_netfd_close(pair.near), EBUSY);
  pair.send("y");
  join(first);
  join(second);
  CHECK(st_netfd_close(pair.near) == 0);
}

CASE(same_descriptors_close_once_their_waiter_is_interrupted) {
  const Pair pair;
  st_thread_t reader = start([&] { FAILS(st_read(pair.near, buffer, 1, forever), EINTR); });
  let_others_run();
  st_thread_interrupt(reader);
  FAILS(st_netfd_close(pair.near), EBUSY);
  join(reader);
  CHECK(st_netfd_close(pair.near) == 0);
}

CASE(same_descriptors_poll_by_level) {
  int raw[2];
  CHECK(pipe(raw) == 0);
  const Pair pair;
  pollfd fds[] = {{raw[0], POLLIN, 0}, {st_netfd_fileno(pair.near), POLLIN, 0}};
  start([&] { CHECK(write(raw[1], "x", 1) == 1), pair.send("abc"); });
  for (int i = 0; i < 3; ++i) {
    CHECK(st_poll(fds, 2, forever) == 2 && fds[0].revents == POLLIN && fds[1].revents == POLLIN);
    CHECK(st_netfd_poll(pair.near, POLLIN, forever) == 0);
    CHECK(st_read(pair.near, buffer, 1, forever) == 1);
  }
  CHECK(st_poll(fds, 2, forever) == 1 && fds[1].revents == 0);
}

// Transfers

CASE(same_transfers_move_everything) {
  const Pair pair;
  std::string sent(3 << 20, 0), got(2 * sent.size() + 10, 0);
  for (std::size_t i = 0; i < sent.size(); ++i) sent[i] = static_cast<char>(i % 251);
  start([&] {
    pair.send(sent);
    std::vector<iovec> pieces;
    for (std::size_t at = 0; at < sent.size(); at += 1 << 16)
      pieces.push_back({&sent[at], 1 << 16});
    CHECK(st_writev(pair.far, pieces.data(), pieces.size(), forever) == std::ssize(sent));
    st_netfd_close(pair.far);
  });
  CHECK(st_read_fully(pair.near, got.data(), 100, forever) == 100);
  CHECK(st_read_fully(pair.near, &got[100], got.size() - 100, forever) == std::ssize(got) - 110);
  CHECK(got == sent + sent + std::string(10, 0));
  FAILS(st_write(pair.near, "x", 1, forever), EPIPE);
}

CASE(same_transfers_report_what_is_left) {
  const Pair pair;
  std::size_t rest = 10;
  pair.send("abc");
  FAILS(st_read_resid(pair.near, buffer, &rest, 1000), ETIME);
  CHECK(rest == 7);

  iovec parts[] = {{buffer, 2}, {buffer + 2, 8}};
  iovec* next = parts;
  int count = 2;
  pair.send("abc");
  CHECK(st_readv(pair.near, parts, 2, forever) == 3);
  pair.send("def");
  FAILS(st_readv_resid(pair.near, &next, &count, 1000), ETIME);
  CHECK(count == 1 && next == &parts[1] && next->iov_base == buffer + 3 && next->iov_len == 7);

  std::string large(4 << 20, 'x');
  rest = large.size();
  FAILS(st_write_resid(pair.far, large.data(), &rest, 1000), ETIME);
  std::size_t room = large.size();
  FAILS(st_read_resid(pair.near, large.data(), &room, 1000), ETIME);
  CHECK(rest > 0 && rest < large.size() && room == rest);

  iovec halves[] = {{large.data(), 5}, {large.data(), large.size()}};
  next = halves, count = 2;
  FAILS(st_writev_resid(pair.far, &next, &count, 1000), ETIME);
  CHECK(count == 1 && next == &halves[1] && next->iov_len < large.size());
  FAILS(st_write(Pair().far, large.data(), large.size(), 1000), ETIME);
}

CASE(same_transfers_over_tcp) {
  Bound listener(SOCK_STREAM), client(SOCK_STREAM), refused(SOCK_STREAM);
  FAILS(st_connect(refused.fd, listener.address(), Bound::size, forever), ECONNREFUSED);
  listen(st_netfd_fileno(listener.fd), 1);
  CHECK(st_netfd_serialize_accept(listener.fd) == 0);
  start([&] {
    CHECK(st_connect(client.fd, listener.address(), Bound::size, forever) == 0);
    CHECK(st_write(client.fd, "hello", 5, forever) == 5);
    st_netfd_close(client.fd);
  });
  sockaddr_in peer = {};
  int size = sizeof peer;
  st_netfd_t accepted = st_accept(listener.fd, reinterpret_cast<sockaddr*>(&peer), &size, forever);
  CHECK(accepted && peer.sin_port == client.in.sin_port);
  CHECK(fcntl(st_netfd_fileno(accepted), F_GETFL) & O_NONBLOCK);
  CHECK(st_read(accepted, buffer, sizeof buffer, forever) == 5);
  CHECK(st_read(accepted, buffer, sizeof buffer, forever) == 0);
}

CASE(same_transfers_of_datagrams) {
  Bound sender(SOCK_DGRAM), receiver(SOCK_DGRAM);
  iovec whole = {buffer, 5};
  start([&] {
    CHECK(st_sendto(sender.fd, "abc", 3, receiver.address(), Bound::size, forever) == 3);
    const msghdr message = {receiver.address(), Bound::size, &whole, 1, nullptr, 0, 0};
    CHECK(st_sendmsg(sender.fd, &message, 0, forever) == 5);
  });
  sockaddr_in from = {};
  int size = sizeof from;
  CHECK(st_recvfrom(receiver.fd, buffer, 9, reinterpret_cast<sockaddr*>(&from), &size, forever) ==
        3);
  CHECK(from.sin_port == sender.in.sin_port);
  msghdr message = {nullptr, 0, &whole, 1, nullptr, 0, 0};
  CHECK(st_recvmsg(receiver.fd, &message, 0, forever) == 5);
}

// Callbacks

CASE(same_callbacks_run_round_each_switch) {
  static st_thread_t primordial = st_thread_self();
  const st_switch_cb_t out = [] { events += st_thread_self() == primordial ? "m>" : "t>"; };
  const st_switch_cb_t in = [] { events += st_thread_self() == primordial ? ">m " : ">t "; };
  CHECK(!st_set_switch_out_cb(out) && !st_set_switch_in_cb(in));
  st_cond_t turn = st_cond_new();
  const auto hand_over = [&] { st_cond_signal(turn), st_cond_wait(turn); };
  start([&] { events += "first ", hand_over(), hand_over(); });
  hand_over();
  hand_over();
  st_usleep(0);  // the idle thread calls neither
  CHECK(st_set_switch_out_cb(nullptr) == out && st_set_switch_in_cb(nullptr) == in);
  CHECK(events == "m>first t>>m m>>t t>>m m>>m ");
}

// fork

CASE(same_fork_gives_each_process_its_own_poller) {
  const Pair pair;
  FAILS(st_read(pair.near, buffer, 1, 1000), ETIME);  // so the poller knows both before the fork
  FAILS(st_read(pair.far, buffer, 1, 1000), ETIME);
  const pid_t child = fork();
  st_netfd_t mine = child == 0 ? pair.far : pair.near;
  for (int i = 0; i < 200; ++i) {
    CHECK(st_write(mine, "x", 1, forever) == 1 && st_read(mine, buffer, 1, 20'000'000) == 1);
  }
  if (child == 0) _exit(0);
  int status = -1;
  CHECK(waitpid(child, &status, 0) == child && status == 0);
}

// Where Weft differs. State Threads fails each of these.

CASE(better_sleeps_are_never_short) {
  let_others_run();
  compute_for(50ms);
  start(let_others_run);  // so that the scheduler looks at its timers at once
  const auto before = Steady::now();
  st_usleep(30'000);
  CHECK(Steady::now() - before >= 30ms);
}

CASE(better_huge_timeouts_saturate) {
  for (const st_utime_t huge : {forever - 1, forever / 2, forever / 1000}) {
    st_thread_t sleeper = start([=] { st_usleep(huge), events += 'x'; });
    st_usleep(2000);
    CHECK(events.empty());
    st_thread_interrupt(sleeper);
    join(sleeper);
    events.clear();
  }
}

// Programs move State Threads' clock this way; so does a change to the wall clock.
RAW_CASE(better_timers_keep_to_the_monotonic_clock) {
  static st_utime_t wall = 1'000'000;
  st_set_utime_function([] { return wall; });
  st_init();
  start([] { st_sleep(1000), events += 'x'; });
  let_others_run();
  wall += 2'000'000'000;
  let_others_run();
  let_others_run();
  CHECK(events.empty());
}

CASE(better_busy_threads_starve_nobody) {
  const Pair pair;
  start([] { st_usleep(1000), events += 't'; });
  start([&] { st_read(pair.near, buffer, 1, forever), events += 'r'; });
  st_cond_t turn = st_cond_new();
  const auto hand_over = [&] { st_cond_signal(turn), st_cond_wait(turn); };
  start([&] {
    for (;;) hand_over();
  });
  hand_over();
  pair.send("x");
  for (int i = 0; i < 2'000'000 && events.size() < 2; ++i) hand_over();
  CHECK(events.size() == 2);
}

CASE(better_errno_is_each_threads_own) {
  st_thread_t other = start([] { errno = ERANGE; });
  errno = EDOM;
  join(other);
  CHECK(errno == EDOM);
}

CASE(better_rounding_is_each_threads_own) {
  start([] { std::fesetround(FE_UPWARD), st_sleep(-1); });
  let_others_run();
  CHECK(std::fegetround() == FE_TONEAREST);
}

CASE(better_exceptions_are_each_threads_own) {
  const auto rethrows = [](char mine) {
    try {
      try {
        throw mine;
      } catch (char) {
        join(start([] {}));
        throw;
      }
    } catch (char caught) {
      CHECK(caught == mine);
    }
  };
  st_thread_t first = start([&] { rethrows('a'); }), second = start([&] { rethrows('b'); });
  join(first);
  join(second);
}

long resident_kib() {
  long size = 0, resident = 0;
  std::ifstream("/proc/self/statm") >> size >> resident;
  return resident * (sysconf(_SC_PAGESIZE) / 1024);
}

CASE(better_freed_stacks_go_back) {
  const long before = resident_kib();
  std::vector<st_thread_t> threads(4000);
  for (st_thread_t& each : threads) {
    each = start([] {
      volatile char used[32 << 10];
      for (std::size_t i = 0; i < sizeof used; i += 1024) used[i] = 1;
    });
  }
  join(start([] {}));
  const long peak = resident_kib();
  for (st_thread_t each : threads) join(each);
  st_usleep(2'000'000);
  CHECK(resident_kib() - before < (peak - before) / 3);
}

RAW_CASE(better_no_limit_is_lowered) {
  const rlim_t hard = descriptor_limits().rlim_max;
  st_init();
  CHECK(descriptor_limits().rlim_max == hard);
  const Pair pair;
  st_netfd_t high = st_netfd_open(fcntl(st_netfd_fileno(pair.near), F_DUPFD, 1500));
  start([&] { pair.send("x"); });
  CHECK(high && st_read(high, buffer, 1, forever) == 1);
}

// What State Threads cannot run at all.
#ifdef WEFT_ST_H

CASE(weft_has_a_scheduler_for_each_os_thread) {
  const auto takes_turns = [] {
    CHECK(st_init() == 0);
    const Pair pair;
    st_thread_t writer = start([&] {
      for (int i = 0; i < 50; ++i) st_usleep(100), pair.send("x");
    });
    char bytes[50];
    CHECK(st_read_fully(pair.near, bytes, sizeof bytes, forever) == sizeof bytes);
    join(writer);
  };
  const std::jthread one(takes_turns), two(takes_turns);
  takes_turns();
}

int recurse(int depth) {
  volatile char frame[256] = {};
  return depth == 0 ? 0 : recurse(depth - 1) + frame[depth % 256];
}

CASE(overflow) {
  st_thread_t thread = start([] { recurse(1'000'000); }, true, 64 << 10);
  CHECK(weft_set_name(thread, "bottomless") == 0);
  join(thread);
}

RAW_CASE(weft_serves_every_event_system_with_epoll) {
  for (const int kind :
       {ST_EVENTSYS_DEFAULT, ST_EVENTSYS_SELECT, ST_EVENTSYS_POLL, ST_EVENTSYS_ALT}) {
    CHECK(st_set_eventsys(kind) == 0 && st_init() == 0);
    CHECK(st_get_eventsys() == ST_EVENTSYS_ALT && std::string(st_get_eventsys_name()) == "epoll");
    start([] { st_sleep(1000); });
    let_others_run();
    st_destroy();
  }
}

CASE(weft_yields_and_sets_anothers_key) {
  int key = -1;
  st_key_create(&key, nullptr);
  st_thread_t other = start([&] { note_letter(st_thread_getspecific(key)); });
  CHECK(st_thread_setspecific2(other, key, letters) == 0 && !st_thread_getspecific(key));
  st_thread_yield();
  CHECK(events == "a");
}

CASE(weft_refuses_bad_arguments) {
  const Pair pair;
  const iovec one = {buffer, 1};
  CHECK(!st_netfd_open(-1) && errno == EBADF);
  CHECK(!st_thread_create([](void* none) { return none; }, nullptr, 0, -1) && errno == EINVAL);
  CHECK(!st_thread_create(nullptr, nullptr, 0, 0) && errno == EINVAL);
  FAILS(st_poll(nullptr, -1, 0), EINVAL);
  FAILS(st_readv(pair.near, &one, -1, 0), EINVAL);
  FAILS(st_writev(pair.near, &one, -1, 0), EINVAL);
}

CASE(weft_free_fails_the_waiters) {
  const Pair pair;
  st_thread_t reader = start([&] { FAILS(st_read(pair.near, buffer, 1, forever), EBADF); });
  let_others_run();
  st_netfd_free(pair.near);
  join(reader);
}

#endif

}  // namespace

int main(int count, char** arguments) {
  if (count == 2) {
    cases.at(arguments[1])();
  } else {
    for (const auto& each : cases) std::puts(each.first.c_str());
  }
}
