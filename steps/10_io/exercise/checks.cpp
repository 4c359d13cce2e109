// These run on the virtual clock, so the times in them are exact.
#include <sys/socket.h>
#include <unistd.h>

#include <check_threads.hpp>
#include <weft/io/retry.hpp>

// All that retry needs of its layer. The rest would double the time that a check takes.
#include <weft/io/give_way.cpp>  // NOLINT(bugprone-suspicious-include)

using namespace check;
using namespace weft;
using namespace std::chrono_literals;

namespace {

constexpr Nanos ms = 1'000'000;

int ends[2];
int attempts = 0;
Thread* caller = nullptr;
ssize_t (*system_call)() = nullptr;

ssize_t failing(int code) {
  errno = code;
  return -1;
}

ssize_t read_byte() {
  char byte = 0;
  return read(ends[0], &byte, 1);
}

void send_byte() { expect(write(ends[1], "x", 1) == 1, "the check could not write"); }

ssize_t counted_call() {
  expect(++attempts < 100, "retry spins: it repeats the call over and over, and never parks");
  return system_call();
}

Result<std::size_t> run(ssize_t (*call)(), Timeout timeout = 1s, short events = POLLIN) {
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends);
  caller = &this_thread();
  system_call = call;
  return retry({ends[0], events, new_identity()}, timeout, here(), counted_call);
}

}  // namespace

// Takes the place of libc's.
extern "C" int poll(pollfd* /*fds*/, nfds_t /*count*/, int /*timeout*/) {
  fail("poll(2) blocks every thread; wait_for_descriptors parks only this one");
}

CHECK("a call that succeeds does not wait") {
  const Result<std::size_t> result = run([]() -> ssize_t { return 42; });
  expect(scheduler.switches == 0, "retry waits before it has tried the call");
  expect(attempts == 1, "the call was made %d times instead of once", attempts);
  expect(result.value_or(0) == 42, "retry does not return what the call returned");
}

CHECK("the end of the file is a success") {
  const Result<std::size_t> result = run([]() -> ssize_t { return failing(EAGAIN) + 1; });
  expect(result && attempts == 1,
         "a result of 0 is taken for a failure; errno means something only after -1");
}

CHECK("an error is passed on") {
  const Result<std::size_t> result = run([] { return failing(ECONNRESET); });
  expect(scheduler.switches == 0, "retry waits after ECONNRESET; only EAGAIN means \"not yet\"");
  expect(result.value_or(0) != SIZE_MAX,
         "the call's -1 is returned as a count: test it while it is signed, since a std::size_t is "
         "never below 0");
  expect(!result, "a call that failed is returned as a success");
  expect(result.error().code == ECONNRESET, "the call's errno is not the error returned");
}

CHECK("a call that would block parks its thread until it can go on") {
  start("writer", [] {
    sleep_for(10ms);
    expect(has_waiters(ends[0]), "the caller is not waiting for its descriptor");
    expect(attempts == 1, "the call was repeated although nothing had come");
    send_byte();
  });
  const Result<std::size_t> result = run(read_byte);
  expect(result.error().code != EAGAIN, "EAGAIN is returned to the caller instead of waited out");
  expect(attempts > 1, "after the wait the call is not tried again");
  expect(result.value_or(0) == 1, "the byte came, but retry failed: %s",
         result.error().message().c_str());
}

CHECK("a wake is a hint, not a promise") {
  start("writer", [] {
    wake(*caller, Cause::descriptor);  // as when another reader was quicker
    sleep_for(10ms);
    send_byte();
  });
  const Result<std::size_t> result = run(read_byte);
  expect(result.value_or(0) == 1,
         "a second EAGAIN needs a second wait, but retry returned after %d tries", attempts);
}

CHECK("a write waits for room, not for bytes") {
  const Result<std::size_t> result =
      run([] { return attempts == 1 ? failing(EAGAIN) : 7; }, 1s, POLLOUT);
  expect(result && now() < 500 * ms,
         "`readiness.events` is POLLOUT and there is room, but the caller is not woken for it");
}

CHECK("a signal does not end the call") {
  const Result<std::size_t> result = run([] { return attempts == 1 ? failing(EINTR) : 7; });
  expect(!result.interrupted(), "EINTR from the system call is passed on instead of tried again");
  expect(scheduler.switches == 0, "retry waits after EINTR, for an edge that may never come");
  expect(result.value_or(0) == 7, "the try after EINTR gave 7, but retry does not return that");
}

CHECK("the timeout ends the wait") {
  start("watchdog", [] {
    sleep_for(1s);
    fail("the timeout is ignored: a wait of 50 ms has gone on for a second");
  });
  const Result<std::size_t> result = run(
      [] {
        expect(attempts < 50, "retry goes round and round after the wait has failed with ETIME");
        return failing(EAGAIN);
      },
      50ms);
  expect(result.timed_out(), "a wait that runs out of time must give ETIME");
  expect(now() >= 50 * ms, "the wait ended before its timeout");
}

CHECK("wakes in vain do not stretch the timeout") {
  start("pest", [] {
    for (int i = 0; i < 5; ++i) sleep_for(20ms), wake(*caller, Cause::descriptor);
  });
  static_cast<void>(run(read_byte, 50ms));
  expect(now() != 150 * ms, "the timeout starts again at every wake: a wait of 50 ms took 150");
  expect(now() / ms == 50, "a wait of 50 ms, with wakes in vain, took %ld", now() / ms);
}

CHECK("each call's timeout counts from its own start") {
  const auto time_a_wait = [] {
    sleep_for(1s);  // at time zero, a length and a deadline are the same number
    const Nanos before = now();
    static_cast<void>(run(read_byte, 50ms));
    return (now() - before) / ms;
  };
  const Nanos first = time_a_wait();
  expect(first == 50,
         "a wait of 50 ms that began at 1 s on the clock took %ld ms: a deadline is a time on the "
         "clock, not a length",
         first);
  const Nanos second = time_a_wait();
  expect(second == 50,
         "a second call's wait of 50 ms took %ld ms: the first call's deadline, or its having "
         "timed out, is remembered",
         second);
}

CHECK("two threads each keep their own deadline") {
  start("other", [] {
    start("pest", [] { wake(*caller, Cause::descriptor); });
    static_cast<void>(retry({ends[1], POLLIN, new_identity()}, 200ms, here(), counted_call));
  });
  static_cast<void>(run(read_byte, 50ms));
  expect(now() / ms == 50,
         "a wait of 50 ms took %ld while another thread waited for 200: they share one deadline",
         now() / ms);
}

CHECK("there is a last try when the time is up") {
  const Result<std::size_t> result =
      run([] { return now() < 50 * ms ? failing(EAGAIN) : 7; }, 50ms);
  expect(attempts > 1, "ETIME is returned without a last try, which would have succeeded");
  expect(result.value_or(0) == 7, "the last try gave 7, but retry does not return that");
}

CHECK("the last try is judged like any other") {
  const Result<std::size_t> result = run(
      [] { return failing(attempts == 1   ? EAGAIN
                          : attempts == 2 ? EINTR
                                          : ECONNRESET); }, 50ms);
  expect(attempts > 2, "the last try gave EINTR, and is not made again");
  expect(result.error().code == ECONNRESET, "the last try gave ECONNRESET, but retry gives: %s",
         result.error().message().c_str());
}

CHECK("a timeout of zero still tries") {
  expect(run([]() -> ssize_t { return 7; }, 0ms).value_or(0) == 7,
         "with a timeout of zero, a call that can succeed at once must do so");
}

CHECK("an interrupt ends the wait") {
  start("interrupter", [] { interrupt(*caller); });
  const Result<std::size_t> result = run(read_byte);
  expect(result.error().code != EAGAIN,
         "an interrupted wait gives EAGAIN, the call's old errno: a wait's error is in its Status");
  expect(!result.timed_out(),
         "an interrupt from another thread must give EINTR, not ETIME: only a wait that timed out "
         "earns another try, and any other's error is returned");
  expect(result.interrupted(), "an interrupt from another thread must give EINTR, not: %s",
         result.error().message().c_str());
}

CHECK("a descriptor that is closed ends the wait") {
  start("closer", [] { forget_descriptor(ends[0]); });
  expect(run(read_byte).error().code == EBADF, "the wait failed with EBADF, but retry does not");
  expect(attempts == 1, "the call is made again on a descriptor that has been closed");
}

CHECK("calls that keep succeeding let others run") {
  start("other", note_self);
  static_cast<void>(run([]() -> ssize_t { return 1; }));
  for (int i = 0; i < 1000; ++i) {
    static_cast<void>(retry({ends[0], POLLIN}, forever, here(), system_call));
  }
  expect(noted("o"), "no other thread ran during 1,000 calls; retry must begin with give_way");
}

CHECK("errno is as the caller left it") {
  start("writer", send_byte);
  errno = EDOM;
  static_cast<void>(run(read_byte));
  expect(errno == EDOM, "a call that succeeded leaves EAGAIN behind in errno");
}
