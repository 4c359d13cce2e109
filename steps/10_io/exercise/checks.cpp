// These run on the virtual clock, so the times in them are exact.
#include <sys/socket.h>
#include <unistd.h>

#include <check_threads.hpp>
#include <weft/io/retry.hpp>
#include <weft/sync/join.hpp>

using namespace check;
using namespace weft;
using namespace std::chrono_literals;

namespace {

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

CHECK("a wake-up is a hint, not a promise") {
  start("writer", [] {
    wake(*caller, Cause::descriptor);  // as when another reader was quicker
    sleep_for(10ms);
    send_byte();
  });
  const Result<std::size_t> result = run(read_byte);
  expect(result.value_or(0) == 1, "retry waits only once, but a second EAGAIN needs a second wait");
}

CHECK("a write waits for room, not for bytes") {
  const Result<std::size_t> result =
      run([] { return attempts == 1 ? failing(EAGAIN) : 7; }, 1s, POLLOUT);
  expect(bool(result), "retry waits for POLLIN whatever `readiness.events` says");
}

CHECK("a signal does not end the call") {
  const Result<std::size_t> result = run([] { return attempts == 1 ? failing(EINTR) : 7; });
  expect(!result.interrupted(), "EINTR from the system call is passed on instead of tried again");
  expect(scheduler.switches == 0, "retry waits after EINTR, for an edge that may never come");
}

CHECK("the timeout ends the wait") {
  start("watchdog", [] {
    sleep_for(1s);
    fail("the timeout is ignored: a wait of 50 ms has gone on for a second");
  });
  const Result<std::size_t> result = run(
      [] {
        expect(attempts < 50, "retry goes round again after the wait has failed with ETIME");
        return failing(EAGAIN);
      },
      50ms);
  expect(result.timed_out(), "a wait that runs out of time must give ETIME");
  expect(now() >= 50'000'000, "the wait ended before its timeout");
}

CHECK("wake-ups in vain do not stretch the timeout") {
  start("pest", [] {
    for (int i = 0; i < 5; ++i) sleep_for(20ms), wake(*caller, Cause::descriptor);
  });
  static_cast<void>(run(read_byte, 50ms));
  expect(now() < 51'000'000, "the timeout starts again at every wake-up: a wait of 50 ms took %ld",
         now() / 1'000'000);
}

CHECK("an interrupt ends the wait") {
  start("interrupter", [] { interrupt(*caller); });
  expect(run(read_byte).interrupted(), "an interrupt from another thread must give EINTR");
}

CHECK("errno is as the caller left it") {
  start("writer", send_byte);
  errno = EDOM;
  static_cast<void>(run(read_byte));
  expect(errno == EDOM, "a call that succeeded leaves EAGAIN behind in errno");
}
