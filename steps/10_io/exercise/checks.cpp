// These run on the virtual clock, so the times in them are exact.
#include <sys/socket.h>
#include <unistd.h>

#include <cstdio>

// retry's waits go through this, so that a check sees each.
#define wait_for_descriptors watched_wait  // NOLINT(readability-identifier-naming): the kernel's
#include <check_threads.hpp>
#include <weft/io/retry.hpp>
#undef wait_for_descriptors

namespace weft {
decltype(watched_wait) wait_for_descriptors;
}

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
Status (*made_up_wait)() = nullptr;  // if set, it takes the real one's place

// Of the call of retry that `run` has made.
struct {
  Readiness readiness;
  Nanos start, deadline;
  int waits, attempts_at_wait;
  int call_error, wait_error;  // the last of each
  int errno_after;
  bool succeeded, timed_out, identity_lost;
} seen;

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
  const bool first = ++attempts == 1;
  expect(!seen.succeeded,
         "the call is made again after it has succeeded, which would lose those bytes: the first "
         "result from 0 up must be returned, with no further call");
  expect(first || seen.call_error == EAGAIN || seen.call_error == EINTR,
         "the call is made again after it has failed with %s: only EINTR and EAGAIN earn another "
         "try, and any other error is returned",
         error_name(seen.call_error));
  expect(seen.wait_error == 0 || seen.wait_error == ETIME,
         "the wait failed with %s, and retry tries the call again: only a wait that timed out "
         "earns another try, and any other's error is returned at once",
         error_name(seen.wait_error));
  expect(attempts < 100 || seen.waits > 0,
         "retry spins: it repeats the call over and over after EAGAIN, and never parks in "
         "wait_for_descriptor");
  expect(attempts < 100,
         "retry spins: it makes the call over and over, but after each EAGAIN it must either park "
         "or, once a wait has timed out, return ETIME");
  const ssize_t result = system_call();
  seen.succeeded = result >= 0;
  seen.call_error = result < 0 ? errno : 0;
  return result;
}

void check_deadline(Nanos deadline) {
  if (deadline == seen.deadline) return;
  const Nanos length = seen.deadline - seen.start;
  expect(deadline != never,
         "the timeout is ignored: wait_for_descriptor is given `never`, not timeout.deadline()");
  expect(seen.deadline != never,
         "with a timeout of `forever`, wait_for_descriptor is given a deadline of %ld: it must be "
         "given `never`, which is this call's timeout.deadline(), with all its 64 bits",
         deadline);
  expect(deadline != length,
         "wait_for_descriptor is given the timeout's length, but a deadline is a time on the "
         "clock, not a length: timeout.deadline() gives it");
  if (std::abs(deadline - seen.deadline) < ms) return;
  expect(seen.waits == 0 || deadline != now() + length,
         "the timeout starts again at a later wait: it covers all the waits together, so each must "
         "be given the deadline that the call had at its start");
  fail(
      "wait %d of a call that began at %ld ms, with a timeout of %ld ms, is given a deadline of "
      "%ld ms: each must be given what timeout.deadline() was at the start",
      seen.waits + 1, seen.start / ms, length / ms, deadline / ms);
}

// Judges what retry returned by the last things that it was told.
void check_result(const Result<std::size_t>& result) {
  const int code = result.error().code;
  expect(attempts > 0,
         "retry returns %s without having made the call: that is tried first, whatever the timeout",
         error_name(code));
  if (seen.succeeded) {
    return expect(bool(result),
                  "the %s succeeded, but retry fails with %s: any result from 0 up is returned, "
                  "whatever errno holds, and even if the time is up",
                  seen.timed_out ? "last try" : "call", error_name(code));
  }
  expect(result.value_or(0) != SIZE_MAX,
         "the call's -1 is returned as a count: a failure must be returned as an Error, and only "
         "while it is signed is a result below 0");
  if (seen.wait_error != 0 && seen.wait_error != ETIME) {
    expect(code != EAGAIN,
           "a wait that failed with %s gives EAGAIN, but must give the wait's own error, which is "
           "in its Status, not the call's old errno",
           error_name(seen.wait_error));
    return expect(
        code == seen.wait_error,
        "the wait failed with %s, but retry returns %s: it must return that wait's own error",
        error_name(seen.wait_error), error_name(code));
  }
  expect(
      attempts > seen.attempts_at_wait || !seen.timed_out,
      "%s is returned without a last try: when a wait times out, the call must be made once more",
      error_name(code));
  expect(attempts > seen.attempts_at_wait,
         "after the wait the call is not tried again, and retry returns %s: a wake only says that "
         "it is worth another try",
         error_name(code));
  expect(seen.call_error != EINTR || !seen.timed_out,
         "the last try gave EINTR, and is not made again: it is judged like any other, and only "
         "EAGAIN from it means ETIME");
  expect(seen.call_error != EINTR,
         "after EINTR from the system call, at try %d, retry returns %s: a signal is not the "
         "caller's concern, so try again at once, as often as it takes",
         attempts, error_name(code));
  if (seen.call_error != EAGAIN) {
    return expect(code == seen.call_error,
                  "the %s gave %s, but retry returns %s: any error but EAGAIN and EINTR is "
                  "returned as Error{errno}",
                  seen.timed_out ? "last try" : "call", error_name(seen.call_error),
                  error_name(code));
  }
  if (seen.timed_out || now() >= seen.deadline) {
    return expect(
        code == ETIME,
        "a call that still says EAGAIN when the time is up must give ETIME, but retry returns %s",
        error_name(code));
  }
  expect(seen.waits > 0,
         "after EAGAIN, retry returns %s without waiting: that means \"not yet\", so it must park "
         "in wait_for_descriptor, and then try again",
         error_name(code));
  fail(
      "after wait %d, which did not time out, the call says EAGAIN, and retry returns %s: a wake "
      "is only a hint, so every EAGAIN needs another wait, for as long as there is time",
      seen.waits, error_name(code));
}

Result<std::size_t> run(ssize_t (*call)(), Timeout timeout = 1s, short events = POLLIN) {
  if (!made_up_wait) socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends);
  caller = &this_thread();
  system_call = call;
  attempts = 0;
  seen = {.readiness = {ends[0], events, new_identity()},
          .start = now(),
          .deadline = timeout.deadline()};
  expecting("retry makes the call, and parks between tries");
  if_it_ends_in(Trouble::loop,
                "retry goes round a loop that neither makes the call nor parks: the call must be "
                "made afresh each time round");
  errno = EDOM;
  const Result<std::size_t> result = retry(seen.readiness, timeout, here(), counted_call);
  seen.errno_after = errno;
  check_result(result);
  return result;
}

void expect_count(const Result<std::size_t>& result, std::size_t count) {
  expect(result.value_or(0) == count,
         "the call gave %zu, but retry returns %zu: it must return that count, whole, from the try "
         "that succeeded%s",
         count, result.value_or(0),
         count > INT32_MAX ? ", and such a count is too large for an int on its way" : "");
}

}  // namespace

Status weft::watched_wait(std::span<const pollfd> wanted, Identity identity, Nanos deadline,
                          Site site, Manner manner) {
  const auto really_wait = [&] {
    return wait_for_descriptors(wanted, identity, deadline, site, manner);
  };
  if (&this_thread() != caller || manner == Manner::giving_way) return really_wait();
  expect(attempts > 0,
         "retry waits before it has tried the call: epoll reports only changes, so try first, and "
         "wait only after EAGAIN");
  expect(!seen.succeeded,
         "retry waits although the call has succeeded: any result from 0 up is returned, and errno "
         "means something only after -1");
  expect(seen.call_error != EINTR,
         "retry waits after EINTR, for an edge that may never come: it must try again at once");
  expect(seen.call_error == EAGAIN,
         "retry waits after %s; only EAGAIN means \"not yet\", and any other error is returned",
         error_name(seen.call_error));
  expect(seen.wait_error == 0 || seen.wait_error == ETIME,
         "the wait failed with %s, and retry waits again: that error must be returned",
         error_name(seen.wait_error));
  expect(attempts > seen.attempts_at_wait,
         "retry waits twice with no try between: after every wait, the call must be made again");
  expect(!seen.timed_out || attempts < 20,
         "retry goes round and round after the wait has failed with ETIME: there is one last try "
         "after that, and if it says EAGAIN the result is ETIME");
  expect(wanted[0].fd == seen.readiness.fd && wanted[0].events == seen.readiness.events,
         "retry does not wait for the `readiness` that it was given: a write waits for POLLOUT, "
         "and a read for POLLIN, each on this call's own descriptor");
  seen.identity_lost |= identity != seen.readiness.identity;
  check_deadline(deadline);
  ++seen.waits;
  seen.attempts_at_wait = attempts;
  const Status woken = made_up_wait ? made_up_wait() : really_wait();
  seen.wait_error = woken.error().code;
  seen.timed_out |= woken.timed_out();
  return woken;
}

// Takes the place of libc's.
extern "C" int poll(pollfd* /*fds*/, nfds_t /*count*/, int /*timeout*/) {
  fail("poll(2) blocks every thread; wait_for_descriptors parks only this one");
}

CHECK("a call that succeeds does not wait") {
  expect_count(run([]() -> ssize_t { return 42; }), 42);
  expect(scheduler.switches == 0,
         "retry switches although the call succeeds at once: only give_way may, now and then");
  expect_count(run([]() -> ssize_t { return ssize_t{5} << 30; }), std::size_t{5} << 30);
}

CHECK("the end of the file is a success") {
  rule(
      "a result of 0, the end of the file, is a success like any other, and errno means something "
      "only after -1");
  for (static int stale; const int code : {0, EINTR, EAGAIN}) {
    stale = code;
    expect_count(run([] { return failing(stale) + 1; }), 0);
  }
}

CHECK("an error is passed on") {
  static_cast<void>(run([] { return failing(ECONNRESET); }));
  for (static int code = 1; code <= EHWPOISON; ++code) {
    if (code != EAGAIN && code != EINTR) static_cast<void>(run([] { return failing(code); }));
  }
}

CHECK("a call that would block parks its thread until it can go on") {
  start("writer", [] {
    sleep_for(10ms);
    expect(has_waiters(ends[0]),
           "after EAGAIN the caller is not waiting for its descriptor: it must park in "
           "wait_for_descriptor, not sleep or yield");
    expect(
        attempts == 1,
        "the call was repeated although nothing had come: after EAGAIN, wait before the next try");
    send_byte();
  });
  expect_count(run(read_byte), 1);
}

CHECK("a wake is a hint, not a promise") {
  start("writer", [] {
    for (int i = 0; i < 70; ++i)
      wake(*caller, Cause::descriptor), sleep_for(1ms);  // as when another reader was quicker
    send_byte();
  });
  expect_count(run(read_byte), 1);
}

CHECK("a write waits for room, not for bytes") {
  expect_count(run([] { return attempts == 1 ? failing(EAGAIN) : 7; }, 1s, POLLOUT), 7);
  expect(now() < 500 * ms,
         "`readiness.events` is POLLOUT and there is room, but the caller is not woken for it: the "
         "wait must be for this call's own `readiness`");
  expect(!seen.identity_lost,
         "the wait is given `readiness` without its `identity`: it must be passed on whole");
}

CHECK("a signal does not end the call") {
  expect_count(run([] { return attempts < 70 ? failing(EINTR) : 7; }), 7);
  expect(scheduler.switches == 0, "retry lets others run after EINTR, but must try again at once");
}

CHECK("the timeout ends the wait") {
  start("watchdog", [] {
    sleep_for(1s);
    fail("the timeout is ignored: a wait of 50 ms has gone on for a second");
  });
  static_cast<void>(run(read_byte, 50ms));
  expect(attempts == 2,
         "after its wait has timed out, retry makes %d more tries: there is one last try, and if "
         "that says EAGAIN the result is ETIME",
         attempts - 1);
}

CHECK("each call's timeout counts from its own start") {
  sleep_for(1s);  // at time zero, a length and a deadline are the same number
  static_cast<void>(run(read_byte, 50ms));
  rule(
      "the same call passed when it was the first. Nothing is remembered from one call to the "
      "next: the deadline, and having timed out, hold for one call alone");
  static_cast<void>(run(read_byte, 50ms));
}

CHECK("a signal does not put the deadline off") {
  start("pest", [] { sleep_for(20ms), wake(*caller, Cause::descriptor); });
  rule("the try after the first wait gave EINTR, which must not change the deadline");
  static_cast<void>(run([] { return failing(attempts == 2 ? EINTR : EAGAIN); }, 50ms));
}

CHECK("with no timeout the wait has no end") {
  sleep_for(1s);
  start("writer", [] { sleep_for(1000h), send_byte(); });
  expect_count(run(read_byte, forever), 1);
}

CHECK("two threads each keep their own deadline") {
  start("other", [] {
    start("pest", [] { wake(*caller, Cause::descriptor); });
    ssize_t (*const call)() = [] { return failing(EAGAIN); };  // of counted_call's type
    static_cast<void>(retry({ends[1], POLLIN, new_identity()}, 200ms, here(), call));
  });
  rule(
      "another thread began a wait of 200 ms meanwhile. They must not share one deadline, or "
      "anything else of a call");
  static_cast<void>(run(read_byte, 50ms));
}

CHECK("another thread's timeout does not end the call") {
  start("other", [] {
    ssize_t (*const call)() = [] { return failing(EAGAIN); };
    static_cast<void>(retry({ends[1], POLLIN, new_identity()}, 10ms, here(), call));
    wake(*caller, Cause::descriptor);
    sleep_for(10ms);
    send_byte();
  });
  rule(
      "another thread's call timed out meanwhile. They must not share the note of having timed "
      "out, or anything else of a call");
  expect_count(run(read_byte), 1);
}

CHECK("there is a last try when the time is up") {
  expect_count(run([] { return now() < 50 * ms ? failing(EAGAIN) : 7; }, 50ms), 7);
  expect_count(run([] { return attempts == 1 ? failing(EAGAIN) : 0; }, 50ms), 0);
}

CHECK("the last try is judged like any other") {
  static_cast<void>(run([] { return failing(attempts == 1 ? EAGAIN : ECONNRESET); }, 50ms));
  expect_count(
      run([] { return attempts == 4 ? 7 : failing(attempts == 1 ? EAGAIN : EINTR); }, 50ms), 7);
  static_cast<void>(run([] { return failing(attempts == 2 ? EINTR : EAGAIN); }, 50ms));
  expect(attempts == 3,
         "the last try gave EINTR and then EAGAIN, and retry goes on: the time is still up, so the "
         "result is ETIME");
}

CHECK("a timeout of zero still tries") {
  rule("a timeout of zero is like any other: the call is tried first, and has a last try");
  expect_count(run([]() -> ssize_t { return 7; }, 0ms), 7);
  static_cast<void>(run(read_byte, 0ms));
  expect(attempts == 2,
         "with a timeout of zero, a call that says EAGAIN is made %d times, not twice", attempts);
}

CHECK("an interrupt ends the wait") {
  start("interrupter", [] { interrupt(*caller); });
  const int code = run(read_byte).error().code;
  expect(code == EINTR,
         "an interrupt from another thread must give EINTR, but retry returns %s: a wait's error "
         "is in its Status",
         error_name(code));
}

CHECK("a pending interrupt matters only to a wait") {
  rule("an interrupt was pending. The call is still tried first, and only a wait reports it");
  interrupt(this_thread());
  expect_count(run([]() -> ssize_t { return 7; }), 7);
  expect_count(run([] { return attempts == 1 ? failing(EINTR) : 7; }), 7);
  static_cast<void>(run([] { return failing(EPIPE); }));
  expect(run(read_byte).interrupted(), "the next call that has to wait does not give EINTR");
  expect(!this_thread().interrupted,
         "retry gives EINTR, and leaves the interrupt pending as well, so it counts twice");
}

CHECK("a descriptor that is closed ends the wait") {
  start("closer", [] { forget_descriptor(ends[0]); });
  const int code = run(read_byte).error().code;
  expect(code == EBADF,
         "the wait failed with EBADF, but retry returns %s: a wait's error is in its Status",
         error_name(code));
}

CHECK("a wait's own Status counts, however late the thread runs") {
  rule(
      "the wait ended in time, but the deadline passed before the thread ran again. Its Status "
      "says how it ended, and the clock does not");
  for (static int code; const int each : {0, EINTR, EBADF}) {
    code = each;
    made_up_wait = [] { return virtual_time += 100 * ms, code ? Error{code} : Status{}; };
    static_cast<void>(run([] { return attempts == 1 ? failing(EAGAIN) : 7; }, 50ms));
  }
}

CHECK("errno is as the caller left it") {
  start("writer", send_byte);
  for (ssize_t (*const call)() :
       {read_byte, +[] { return failing(EPIPE); }, +[] { return failing(EAGAIN); },
        +[] { return interrupt(*caller), failing(EAGAIN); }}) {
    static_cast<void>(run(call));
    expect(seen.errno_after == EDOM,
           "retry leaves %s behind in errno, but must leave it as the caller had it, on every way "
           "out, as the starter's KeepErrno does",
           error_name(seen.errno_after));
  }
}

CHECK("each thread gets its own errno back") {
  start("other", [] {
    ssize_t (*const call)() = [] { return failing(EAGAIN); };
    errno = ERANGE;
    static_cast<void>(retry({ends[1], POLLIN, new_identity()}, 200ms, here(), call));
  });
  static_cast<void>(run(read_byte, 50ms));
  expect(seen.errno_after == EDOM,
         "retry puts back the errno of another thread that called it meanwhile: each call must "
         "keep its own, as the starter's KeepErrno does");
}

CHECK("every try and every wait is judged alike, whatever came before") {
  made_up_wait = []() -> Status {
    expect(!seen.timed_out,
           "retry waits again after a wait has timed out: EAGAIN from the last try means ETIME");
    errno = ENOENT;  // as another thread may leave it
    const int way = draw(0, 9);
    if (way < 3) return Error{way == 0 ? EINTR : way == 1 ? EBADF : ENOMEM};
    if (seen.deadline == never || (way > 4 && now() + 5 * ms < seen.deadline))
      return virtual_time += 5 * ms, Status{};
    return virtual_time = seen.deadline, Error{ETIME};
  };
  static ssize_t count;
  const auto call = [] {
    const int way = draw(0, 9);
    return way < 2 ? count : failing(way == 2 ? ECONNRESET : way < 5 ? EINTR : EAGAIN);
  };
  for (const auto& [timeout, words] : {std::pair<Timeout, const char*>(50ms, "50 ms"),
                                       {0ms, "zero, which is like any other"},
                                       {forever, "`forever`, which is like any other"}}) {
    static char text[160];
    std::snprintf(
        text, sizeof text,
        "that holds for every try and every wait, first or later. Here the timeout was %s", words);
    rule(text);
    for (int round = 0; round < 600; ++round) {
      count = round % 3 == 0 ? 0 : round % 3 == 1 ? 7 : ssize_t{5} << 30;
      const Result<std::size_t> result = run(call, timeout, round % 2 == 0 ? POLLIN : POLLOUT);
      if (result) expect_count(result, count);
      expect(seen.errno_after == EDOM, "retry does not leave errno as the caller had it");
    }
  }
}

CHECK("calls that keep succeeding let others run") {
  start("other", note_self);
  static_cast<void>(run([]() -> ssize_t { return 1; }));
  for (int i = 0; i < 1000; ++i) {
    static_cast<void>(retry({ends[0], POLLIN}, forever, here(), system_call));
  }
  expect(noted("o"),
         "no other thread ran during 1,000 calls; every retry must begin with give_way, even one "
         "that succeeds at once");
}

CHECK("a descriptor that is closed while others run is not used") {
  start("closer", [] { forget_descriptor(ends[0]); });
  static_cast<void>(run([]() -> ssize_t { return 1; }));
  const std::uint64_t switches = scheduler.switches;
  while (scheduler.switches == switches) {
    const int code = retry({ends[0], POLLIN}, forever, here(), system_call).error().code;
    expect(scheduler.switches == switches || code == EBADF,
           "give_way failed with EBADF, but retry does not return that: it must, without making "
           "the call, as the starter does");
  }
}
