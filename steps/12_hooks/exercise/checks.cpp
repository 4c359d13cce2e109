#include <fcntl.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include <cstring>

#include <check_threads.hpp>
#include <weft/hooks/hooks.hpp>
#include <weft/hooks/libc.hpp>
#include <weft/timer/wait.hpp>

using namespace check;
using namespace weft;
using namespace std::chrono_literals;

namespace {

int ends[2];
char buffer[16];
constexpr timespec no_time = {};

// Of the read that is under way.
struct {
  int flags;         // the descriptor's, before it
  std::size_t size;  // that the program asked for
  int real_reads, looks;
  bool would_have_blocked;
  ssize_t real_result;  // of the last, and its errno
  int real_error;
  std::uint64_t switches;  // before it
} seen;

// In place of libc().read. Rather than block every thread, it notes that it would have.
ssize_t watched_read(int fd, void* bytes, size_t size) {
  const int flags = fcntl(fd, F_GETFL);
  expect(flags == seen.flags,
         "the hook changes the descriptor's flags for its real read: other threads and processes "
         "share them, so it must ask is_ready instead");
  expect(size == seen.size,
         "the program asks for %zu bytes, but the hook asks the real read for %zu: it must pass on "
         "`size`, and return whatever comes first",
         seen.size, size);
  expect(seen.real_reads++ == 0 || seen.real_result < 0,
         "the hook calls the real read again after it has given %zd: any count, 0 included, is "
         "returned at once, even if there is room for more",
         seen.real_result);
  expect(seen.real_reads < 100,
         "the hook repeats the real read over and over after %s, which it must pass on",
         error_name(seen.real_error));
  pollfd wanted = {fd, POLLIN, 0};
  if (size > 0 && flags >= 0 && !(flags & O_NONBLOCK) && (flags & O_ACCMODE) != O_WRONLY &&
      hooks::libc().ppoll(&wanted, 1, &no_time, nullptr) == 0) {
    expect(scheduler.switches == seen.switches,
           "after its wait, the hook calls the real read with nothing to read, which would block "
           "every thread: a wake is only a hint, and a wait can time out, so every real read needs "
           "is_ready to be true just before it");
    seen.would_have_blocked = true;
    return seen.real_result = 0;
  }
  seen.real_result = syscall(SYS_read, fd, bytes, size);
  seen.real_error = errno;
  return seen.real_result;
}

// In place of libc().poll, which is_ready calls.
int watched_poll(pollfd* fds, nfds_t count, int timeout) {
  expect(timeout == 0,
         "the hook waits in the real poll, which blocks every thread: is_ready only looks, and "
         "retry parks");
  expect(fds->events & POLLIN,
         "the hook asks is_ready about something other than POLLIN, which alone says that a read "
         "would not block");

  const int ready = hooks::libc().ppoll(fds, count, &no_time, nullptr);
  expect(++seen.looks < 100 || ready == 0,
         "is_ready says that a read would not block, but the hook does not make it, and waits "
         "again: whenever is_ready is true, the real read must be made");
  return ready;
}

void explain_loop(Trouble trouble) {
  if (trouble != Trouble::loop) return;
  expect(scheduler.switches > seen.switches + 100,
         "the hook goes round a loop and never parks: it must wait by retry, whose call must give "
         "-1 and EAGAIN, not EINTR, while there is nothing to read");
  expect(seen.looks > 10,
         "the hook is woken for bytes over and over, but does not look again: is_ready and the "
         "real read must be inside the call that retry repeats");
}

void make_pipe(int flags = 0) {
  expect(pipe2(ends, flags) == 0, "the check could not make a pipe");
}

void connect_ends(int flags = 0, timeval limit = {0, 50'000}) {
  socketpair(AF_UNIX, SOCK_STREAM | flags, 0, ends);
  setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
}

void send_hello() {
  expect(hooks::libc().write(ends[1], "hello", 5) == 5, "the check could not write");
}

// Leaves ones where the hook's variables will be, so that one with no starting value shows.
[[gnu::noinline]] void dirty_the_stack() {
  volatile long words[512];
  for (volatile long& word : words) word = 1;
}

ssize_t try_read(int fd, std::size_t size, void* into = buffer, int old_errno = EDOM) {
  auto& real = const_cast<hooks::Libc&>(hooks::libc());
  real.read = watched_read;
  real.poll = watched_poll;
  seen = {.flags = fcntl(fd, F_GETFL), .size = size, .switches = scheduler.switches};
  expecting("the hook reads with libc().read, and returns");
  if_it_ends_in(Trouble::overflow,
                "the hook calls itself until it has overflowed its stack: every plain `read` comes "
                "to read_at, and the real one is libc().read");
  on_trouble(explain_loop);
  dirty_the_stack();
  errno = old_errno;
  const ssize_t count = read(fd, into, size);
  const KeepErrno keep;
  expect(fcntl(fd, F_GETFL) == seen.flags,
         "the hook has changed the descriptor's flags, which the program and other processes see: "
         "it must only read them");
  expect(count >= -1, "read gives %zd: a failure is -1, with the reason in errno", count);
  expect(count >= 0 || keep.value != EDOM,
         "read gives -1 with an old errno: every -1, from the hook or from the call that it gives "
         "to retry, must come with its reason in errno");
  expect(count >= 0 || keep.value != ENOTSOCK,
         "read fails with ENOTSOCK on a pipe: recv and getsockopt work only on sockets, but read "
         "on any descriptor, and one with no SO_RCVTIMEO has no limit");
  if (seen.real_reads > 0 && seen.real_result >= 0 && !seen.would_have_blocked) {
    expect(count == seen.real_result,
           "the real read gave %zd, but the hook returns %zd: a count, or 0 for the end of the "
           "file, is passed on as it is",
           seen.real_result, count);
  }
  return count;
}

ssize_t read_some(int fd = ends[0], std::size_t size = sizeof buffer) {
  const ssize_t count = try_read(fd, size);
  expect(!seen.would_have_blocked,
         "the real read was called with nothing to read, and would have blocked every thread: what "
         "the hook does must follow from this descriptor as it is now, not from an earlier read");
  return count;
}

void expect_error(ssize_t count, int code, const char* what) {
  const int got = errno;
  expect(count == -1, "%s must give -1 and %s, but the hook returns %zd, as if it had succeeded",
         what, error_name(code), count);
  expect(got != ETIME,
         "%s must give %s, as in libc, not ETIME: that is retry's word for it, and must not reach "
         "the program",
         what, error_name(code));
  expect(
      got == code,
      "%s must give %s, not %s: every error of the real read but EAGAIN is passed on as it is, so "
      "the read must be tried, and only a timeout turned into EAGAIN",
      what, error_name(code), error_name(got));
}

enum class Way : std::uint8_t { parks, blocks, returns };

// What a read does when there is nothing to read.
Way way_of_waiting(bool hooked) {
  enable_hooks(hooked);
  static int probes = 0;
  static bool parked;
  const int own = ++probes;
  parked = false;
  launch([own] {
    if (own != probes) return;
    const Thread& reader = scheduler.primordial;
    expect(is_parked(reader),
           "the hook yields while there is nothing to read, and so spins: it must park, by retry");
    expect(reader.why.reason != Reason::write,
           "the hook waits for POLLOUT, which is room to write: a read waits for POLLIN");
    expect(reader.why.reason != Reason::sleep,
           "the hook sleeps while there is nothing to read: it must wait for the descriptor, by "
           "retry");
    expect(fcntl(ends[0], F_GETFL) == seen.flags,
           "O_NONBLOCK is set behind the program's back, where others can see it: the hook must "
           "not change the descriptor's flags");
    parked = true;
    send_hello();
    sleep_for(10ms);
    expect(own != probes,
           "bytes have come, but the hook goes on waiting: after a wake it must ask is_ready(fd, "
           "POLLIN) again, read, and return whatever has come, even if there is room for more");
  });
  const ssize_t count = try_read(ends[0], sizeof buffer);
  const KeepErrno keep;
  ++probes;
  if (parked)
    expect(count == 5,
           "after the wait, the hook returns %zd and not the 5 bytes that came: it must call the "
           "real read then, and return its count",
           count);
  return parked ? Way::parks : seen.would_have_blocked ? Way::blocks : Way::returns;
}

Way on_pipe(int flags = 0, bool hooked = true) { return make_pipe(flags), way_of_waiting(hooked); }
Way on_socket(timeval limit, int flags = 0) {
  return connect_ends(flags, limit), way_of_waiting(true);
}

const char* words_for(Way way) {
  return way == Way::blocks ? "calls the real read, which would block every thread"
                            : "returns without waiting";
}

// Runs `test` with each kind of descriptor in `ends`, since a hook may have a path for each.
void on_each_kind(void (*test)(), int flags = 0) {
  enable_hooks();
  rule("");
  make_pipe(flags), test();
  rule("that holds on a socket with no timeout too");
  connect_ends(flags, {}), test();
  rule("that holds on a socket with a timeout too");
  connect_ends(flags, {2, 500'000}), test();
}

// Of a read from the empty ends[0], in milliseconds. Bytes come after an hour.
long time_a_read() {
  enable_hooks();
  launch([fd = ends[1]] {
    sleep_for(1h), expect(hooks::libc().write(fd, "x", 1) == 1, "the check could not write");
  });
  const Nanos before = now();
  const ssize_t count = read_some();
  const long took = (now() - before) / 1'000'000;
  if (took < 3'600'000) expect_error(count, EAGAIN, "a read that times out");
  return took;
}

}  // namespace

// This takes the place of libc's, to see what it is given.
extern "C" int getsockopt(int fd, int level, int option, void* value, socklen_t* length) noexcept {
  expect(option != SO_SNDTIMEO,
         "the hook asks for SO_SNDTIMEO, which is for writing: a read's timeout is SO_RCVTIMEO");
  if (option == SO_RCVTIMEO && length) {
    expect(level == SOL_SOCKET,
           "getsockopt is not given SOL_SOCKET, the level that SO_RCVTIMEO belongs to");
    expect(*length >= sizeof(timeval),
           "getsockopt is told that there is room for %u bytes, so it cannot give the whole "
           "timeout: `length` must start as the size of a timeval",
           *length);
  }
  return static_cast<int>(syscall(SYS_getsockopt, fd, level, option, value, length));
}

CHECK("bytes that are there are read at once") {
  for (const bool hooked : {false, true}) {
    connect_ends();
    send_hello();
    enable_hooks(hooked);
    const ssize_t count = read_some(ends[0], 3);
    expect(scheduler.switches == 0,
           "the hook waits although bytes have come: when is_ready(fd, POLLIN) is true from the "
           "start, the real read must be made at once");
    expect(count == 3 && std::strcmp(buffer, "hel") == 0,
           "there are bytes to read, but with hooks %s, read gives %zd: it must have the real read "
           "fill `buffer`, and return its count",
           hooked ? "on" : "off", count);
  }
}

CHECK("a read that would block parks only its own thread") {
  const Way plain = on_socket({}), timed = on_socket({2, 500'000}), pipe = on_pipe();
  if (pipe == Way::parks && plain == Way::parks && timed == Way::parks) return;
  expect(timed != Way::parks || plain == Way::parks,
         "on a socket whose SO_RCVTIMEO is zero the hook %s, though it parks on one with a "
         "timeout: zero means no limit, a wait of `forever`",
         words_for(plain));
  expect(plain != Way::parks || timed == Way::parks,
         "on a socket with SO_RCVTIMEO the hook %s, though it parks on one without: it must park "
         "for that long",
         words_for(timed));
  expect(plain != Way::parks,
         "a read parks on a socket, but on a pipe the hook %s. A pipe differs in being O_RDONLY, "
         "which is 0, and in making getsockopt fail, which only means that there is no limit",
         words_for(pipe));
  expect(pipe != Way::parks,
         "a read parks on a pipe, but on a socket the hook %s. A socket differs in being O_RDWR, "
         "which is open for reading too, and in that getsockopt succeeds on it",
         words_for(plain));
  expect(on_pipe(0, false) != Way::parks,
         "the hook parks a thread that has not enabled hooks, and not one that has: its test of "
         "hooks_enabled is the wrong way round");
  expect(on_pipe(O_NONBLOCK) != Way::parks,
         "the hook parks on a descriptor with O_NONBLOCK, and not on a blocking one: its test is "
         "the wrong way round");
  expect(
      pipe != Way::blocks,
      "on every empty, blocking descriptor the real read is called with nothing to read, and would "
      "block every thread: such a read must go to retry, whose call makes the real read only if "
      "is_ready(fd, POLLIN), and otherwise gives fail(EAGAIN). Only O_NONBLOCK, a size of 0, or "
      "`flags & O_ACCMODE` being O_WRONLY may skip that; O_RDONLY is 0, and no bit to test");
  fail(
      "on an empty, blocking descriptor the hook returns without waiting: it must park by retry, "
      "which waits only if its call gives -1 with EAGAIN, and a timeout that is not zero");
}

CHECK("a thread without hooks goes straight to libc") {
  const Way way = on_pipe(0, false);
  expect(way != Way::parks,
         "a thread that did not enable hooks was parked: unless hooks_enabled(), the hook must go "
         "straight to libc().read");
  expect(way == Way::blocks,
         "for a thread that did not enable hooks, the hook returns without calling libc().read");
}

CHECK("a non-blocking descriptor stays non-blocking") {
  expect(on_pipe(O_NONBLOCK) != Way::parks,
         "the program asked for O_NONBLOCK, but the hook waits: whenever that bit is set in "
         "fcntl(fd, F_GETFL), it must go straight to libc");
  expect_error(read_some(), EAGAIN, "a read from an empty descriptor with O_NONBLOCK");
  expect(on_socket({}, SOCK_NONBLOCK) != Way::parks,
         "the hook sees O_NONBLOCK on a pipe, but waits on a socket that has it, whose flags hold "
         "O_RDWR as well: that one bit decides, for this descriptor, whatever others are set");
  send_hello();
  expect(read_some() == 5,
         "with O_NONBLOCK the hook fails although there are bytes: such a read does not wait, but "
         "still goes to libc");
}

CHECK("with no timeout, a read waits for as long as it takes") {
  connect_ends(0, {});
  const long on_socket = time_a_read();
  expect(on_socket >= 3'600'000,
         "SO_RCVTIMEO is zero, which means no limit, but read gave up after %ld ms: its timeout "
         "must be `forever`",
         on_socket);
  make_pipe();
  const long on_pipe = time_a_read();
  expect(on_pipe >= 3'600'000,
         "a read from a pipe gives up after %ld ms: a pipe has no limit. getsockopt fails on it, "
         "and leaves the timeval as it was",
         on_pipe);
}

CHECK("the socket's timeout works as it does in libc") {
  connect_ends(0, {2, 500'000});
  const long took = time_a_read();
  expect(
      took < 3'600'000,
      "SO_RCVTIMEO is ignored: a read with a timeout of 2.5 s has waited for an hour. Unless it is "
      "zero, the socket's timeout at this read must limit the wait, and end the read with EAGAIN");
  expect(took == 2500,
         "a read with a timeout of 2.5 s took %ld ms: tv_sec is in seconds and tv_usec in "
         "microseconds, and the whole read must wait for just their sum",
         took);
}

CHECK("a timeout is zero only if both its parts are") {
  for (const timeval limit : {timeval{2, 0}, {0, 500'000}}) {
    connect_ends(0, limit);
    expect(time_a_read() < 3'600'000,
           "a timeout of %s is taken for no limit, since its %s is 0: it means that only if tv_sec "
           "and tv_usec both are",
           limit.tv_sec ? "2 s" : "0.5 s", limit.tv_sec ? "tv_usec" : "tv_sec");
  }
}

CHECK("a timeout may be long") {
  connect_ends(0, {3000, 0});
  const long took = time_a_read();
  expect(
      took == 3'000'000,
      "a read with a timeout of 3,000 s took %ld ms: it must wait for the whole of a long one too",
      took);
}

CHECK("the timeout is asked for at each read") {
  connect_ends(0, {1, 0});
  time_a_read();
  const timeval longer = {2, 0};
  setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &longer, sizeof longer);
  expect(time_a_read() == 2000,
         "SO_RCVTIMEO has been changed, but the hook does not go by the new one: each read's "
         "timeout is what getsockopt says then, never an earlier read's");
  make_pipe();
  expect(time_a_read() >= 3'600'000,
         "a read from a pipe times out after an earlier read from a socket with a timeout: a pipe "
         "has no limit, and nothing of one read's timeout may last into the next, even when "
         "getsockopt fails");
}

CHECK("a timeout may be weeks long") {
  connect_ends(0, {4'294'968, 0});  // of whose milliseconds an int would keep 704
  expect(time_a_read() >= 3'600'000,
         "a read with a timeout of 50 days gives up within an hour: it must wait for the whole of "
         "a long one too, which is more milliseconds than an int holds");
}

CHECK("the end of the file is passed on") {
  on_each_kind([] {
    static int reads = 0;
    launch([own = reads] {
      close(ends[1]);
      sleep_for(1s);
      expect(
          reads > own,
          "the other end has closed, but the hook goes on waiting: is_ready is true then, and the "
          "real read's 0 must be returned");
    });
    for (int again = 0; again < 2; ++again) {
      const ssize_t count = read_some();
      expect(count == 0,
             "at the end of the file, the hook gives %zd: it must pass on the real read's 0",
             count);
    }
    ++reads;
  });
}

CHECK("a wake is a hint, not a promise") {
  on_each_kind([] {
    start("pest",
          [] { wake(scheduler.primordial, Cause::descriptor), sleep_for(1ms), send_hello(); });
    expect(read_some() == 5,
           "the hook gives up after a wake that brought no bytes, as when another reader was "
           "quicker: it must wait again, as retry does");
  });
}

CHECK("a wake does not put the timeout off") {
  connect_ends(0, {2, 0});
  start("pest", [] { sleep_for(1s), wake(scheduler.primordial, Cause::descriptor); });
  const long took = time_a_read();
  expect(took == 2000,
         "a read with a timeout of 2 s was woken for nothing after 1 s, and took %ld ms: the "
         "timeout covers all the waits together, as in one call of retry",
         took);
}

CHECK("an interrupt ends the wait") {
  on_each_kind([] {
    static int reads = 0;
    launch([own = reads] {
      interrupt(scheduler.primordial);
      sleep_for(1ms);
      expect(reads > own,
             "the hook goes on waiting after an interrupt: retry's EINTR must be passed on");
    });
    expect_error(read_some(), EINTR, "a read that is interrupted");
    ++reads;
    expect(!this_thread().interrupted,
           "the hook gives EINTR, and leaves the interrupt pending as well, so it counts twice");
  });
}

CHECK("a pending interrupt matters only to a wait") {
  on_each_kind([] {
    send_hello();
    interrupt(this_thread());
    expect(read_some() == 5 && this_thread().interrupted,
           "with an interrupt pending, the hook does not just read the bytes that are there: an "
           "interrupt ends only a wait, and stays pending until one");
    expect_error(read_some(), EINTR, "a read that must wait, with an interrupt pending,");
  });
}

CHECK("an error that comes during the wait is passed on") {
  enable_hooks();
  for (const timeval limit : {timeval{2, 0}, {}}) {
    connect_ends(0, limit);
    expect(hooks::libc().write(ends[0], "x", 1) == 1, "the check could not write");
    start("peer", [] { close(ends[1]); });  // with a byte unread, which resets the connection
    expect_error(read_some(), ECONNRESET, "a read from a connection that is reset");
  }
}

CHECK("a read of no bytes does not wait") {
  expect(pipe(ends) == 0, "the check could not make a pipe");
  enable_hooks();
  start("watchdog", [] {
    fail(
        "a read of 0 bytes returns at once in libc, but the hook waits: a `size` of 0 must never "
        "wait");
  });
  const ssize_t count = read_some(ends[0], 0);
  expect(count == 0, "a read of 0 bytes gives %zd, but is no error in libc, which returns 0",
         count);
}

CHECK("a descriptor that is not open for reading does not wait") {
  expect(pipe(ends) == 0, "the check could not make a pipe");
  enable_hooks();
  start("watchdog", [] {
    fail(
        "the hook waits to read from the writing end of a pipe, which never becomes readable: if "
        "`flags & O_ACCMODE` is O_WRONLY, libc fails at once");
  });
  expect_error(read_some(ends[1]), EBADF, "a read from the writing end of a pipe");
}

CHECK("other flags do not hide that it is not open for reading") {
  expect(pipe(ends) == 0 && fcntl(ends[1], F_SETFL, O_APPEND) == 0,
         "the check could not make a pipe");
  enable_hooks();
  start("watchdog", [] {
    fail(
        "the hook waits to read from a writing end whose flags hold O_APPEND as well as O_WRONLY: "
        "only the bits of O_ACCMODE say whether it is open for reading");
  });
  expect_error(read_some(ends[1]), EBADF, "a read from the writing end of a pipe");
}

CHECK("other flags do not keep a read from parking") {
  make_pipe();
  fcntl(ends[0], F_SETFL, O_APPEND);
  const Way way = way_of_waiting(true);
  expect(way == Way::parks,
         "on an empty pipe with O_APPEND, the hook %s: of the flags, only O_NONBLOCK and the bits "
         "of O_ACCMODE count",
         words_for(way));
}

CHECK("a read of one byte waits like any other") {
  make_pipe();
  enable_hooks();
  start("writer", send_hello);
  const ssize_t count = try_read(ends[0], 1);
  expect(count == 1,
         "a read of 1 byte from an empty pipe does not wait for it: only a `size` of 0 need not");
}

CHECK("a descriptor that is not open is refused") {
  enable_hooks();
  rule("fcntl fails on a descriptor that is not open, and then the real read says why");
  expect_error(read_some(999), EBADF, "a read from a descriptor that is not open");
}

CHECK("a read of no bytes can still fail") {
  make_pipe();
  enable_hooks();
  rule("whatever the `size`, the program gets the error that the real read would give");
  expect_error(read_some(ends[1], 0), EBADF, "a read of 0 bytes from the writing end of a pipe");
  expect_error(read_some(999, 0), EBADF, "a read of 0 bytes from a descriptor that is not open");
}

CHECK("O_NONBLOCK decides, whatever the timeout") {
  on_each_kind(
      [] {
        const std::uint64_t switches = scheduler.switches;
        expect_error(read_some(), EAGAIN, "a read from an empty descriptor with O_NONBLOCK");
        expect(scheduler.switches == switches,
               "the program asked for O_NONBLOCK, but the hook waits: such a read never does");
        close(ends[1]);
        expect(
            read_some() == 0,
            "with O_NONBLOCK, the hook does not pass on the real read's 0 at the end of the file");
      },
      O_NONBLOCK);
}

CHECK("a read of no bytes gives 0 at once, on any descriptor") {
  for (const int flags : {0, O_NONBLOCK}) {
    on_each_kind(
        [] {
          start("watchdog", [] { fail("a read of 0 bytes waits: a `size` of 0 must never wait"); });
          const ssize_t count = read_some(ends[0], 0);
          expect(count == 0,
                 "a read of 0 bytes gives %zd, but is no error in libc, with O_NONBLOCK or without",
                 count);
          expect(try_read(ends[0], 0, nullptr) == 0,
                 "a read of 0 bytes into a null buffer fails, but in libc it gives 0");
        },
        flags);
  }
}

CHECK("O_NONBLOCK does not hide an error") {
  make_pipe(O_NONBLOCK);
  enable_hooks();
  expect_error(read_some(ends[1]), EBADF, "a read from a writing end with O_NONBLOCK");
}

CHECK("any descriptor that would block parks") {
  make_pipe();
  ends[0] = dup2(ends[0], 0);
  const Way way = way_of_waiting(true);
  expect(way == Way::parks,
         "on an empty pipe that is descriptor 0, the hook %s: its number makes no difference",
         words_for(way));
  ends[0] = eventfd(0, 0);
  start("writer", [] { eventfd_write(ends[0], 1); });
  expect(try_read(ends[0], 8) == 8,
         "on an empty eventfd, the hook does not wait for its bytes: a read that would block "
         "parks, even if its descriptor is neither a pipe nor a socket");
}

CHECK("an old errno makes no difference") {
  on_each_kind([] {
    for (const int code : {ETIME, EAGAIN, EINTR}) {
      send_hello();
      rule("errno means something only after a failure, and here it held an old error");
      expect(
          try_read(ends[0], sizeof buffer, buffer, code) == 5,
          "errno held %s before a read of bytes that are there, and the hook does not return them",
          error_name(code));
    }
  });
}

CHECK("nothing is remembered from one read to the next") {
  rule(
      "each of these reads passed by itself. What the hook learns of the thread, the descriptor "
      "and the size holds for that read alone");
  for (int round = 0; round < 2; ++round) {
    expect(on_pipe() == Way::parks, "after other reads, one that would block does not park");
    expect(on_pipe(0, false) == Way::blocks,
           "after a read with hooks, one without does not go straight to libc");
    expect(on_pipe(O_NONBLOCK) == Way::returns, "after a blocking read, one with O_NONBLOCK waits");
    make_pipe();
    const std::uint64_t switches = scheduler.switches;
    expect(read_some(ends[0], 0) == 0 && read_some(ends[1]) == -1 && scheduler.switches == switches,
           "after other reads, one of 0 bytes, or from a writing end, is treated like them");
  }
}

CHECK("two threads each have their own read") {
  rule(
      "many threads may be in the hook at once, so each read's descriptor, buffer, size and "
      "timeout must be its own");
  int done = 0;
  int writing_ends[2];
  for (const int which : {0, 1}) {
    connect_ends(0, {which ? 1 : 9, 0});
    writing_ends[which] = ends[1];
    launch([&done, which, fd = ends[0]] {
      char own[8] = {};
      enable_hooks();
      const ssize_t count = read(fd, own, 3 + which);
      expect(which ? count == -1 : count == 3 && std::strcmp(own, "abc") == 0,
             "of two reads that wait together, one does not end with its own bytes or its own "
             "timeout");
      ++done;
    });
  }
  sleep_for(2s);
  expect(hooks::libc().write(writing_ends[0], "abcdef", 6) == 6, "the check could not write");
  sleep_for(1ms);
  expect(done == 2, "of two reads that wait together, one misses its own bytes or its own timeout");
}
