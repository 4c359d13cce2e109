// These use real pipes and sockets, and listen in on the calls to epoll. Each of the three
// functions is first tried alone, so that a thread which is not woken can be blamed on the right
// one.
#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <check_threads.hpp>

// The bytes in the array that epoll_wait is given, or SIZE_MAX if the compiler cannot tell.
static std::size_t room_for_reports = SIZE_MAX;
// NOLINTNEXTLINE(readability-identifier-naming): libc's
#define epoll_wait(set, reports, ...) \
  epoll_wait(set, (room_for_reports = __builtin_object_size(reports, 0), reports), __VA_ARGS__)
#include <weft/poll/poller.cpp>  // NOLINT(bugprone-suspicious-include): the Poller is private
#undef epoll_wait

namespace grading {  // so that no name here can clash with one of the answer's

using namespace weft;
using check::draw, check::error_name, check::expect, check::expecting, check::fail;
using check::has_ended, check::is_parked, check::note_self, check::noted, check::notes;
using check::rule, check::start, check::Trouble;

namespace {

constexpr Nanos ms = 1'000'000;
constexpr int most_descriptors = 1024;

// What has passed between the answer and epoll.
struct Overheard {
  int own_set = -1, shipped_set = -1;
  bool starting = false;  // the shipped poller is making its set
  int controls = 0, last_error = 0;
  epoll_event asked[most_descriptors] = {};  // for each descriptor, when epoll_ctl last succeeded
  int waits = 0;
  Nanos timeout = 0;             // that Poller::wait was given
  const void* caller = nullptr;  // a place on the stack above Poller::wait's frame
  std::uint32_t reported = 0;    // in the last report
  int reports_in_call = 0;       // since timed_wait called Poller::wait
  bool signalled = false;        // likewise
  int most_reports = 0;          // from one epoll_wait

  // Set by a check.
  bool no_set_to_be_had = false;
  int refusal = 0;  // the error of every addition or change that epoll would have accepted
  bool signal_in_next_wait = false, only_timeout_matters = false;
  int decoy = -1;  // a report for this descriptor lies just after the real ones
} overheard;

struct Pair {
  int near, far;
};

Pair sockets() {
  int ends[2];
  expect(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0, "the check has no socket");
  return {ends[0], ends[1]};
}

// `near` is the end to read from.
Pair pipe_ends() {
  int ends[2];
  expect(pipe2(ends, O_NONBLOCK) == 0, "the check could not make a pipe");
  return {ends[0], ends[1]};
}

bool send_bytes(int fd) {
  static const char bytes[4096] = {};
  return write(fd, bytes, sizeof bytes) > 0;
}

void fill(int fd) {
  while (send_bytes(fd)) continue;
}

void drain(int fd) {
  for (char bytes[4096]; read(fd, bytes, sizeof bytes) > 0;) continue;
}

void start_shipped_poller() {
  overheard.starting = true;
  if (!poller) start_poller().check();
  overheard.starting = false;
}

// Lets the idle thread ask epoll, and then lets the threads that it woke run.
void settle() {
  expecting("Poller::wait returns, and the threads that it woke run and unregister");
  for (int turn = 0; turn < 2; ++turn) sleep_for(std::chrono::seconds(0));
}

void check_told(Status told) {
  const int refusal = overheard.last_error;
  expect(told || refusal != EEXIST,
         "a second wait for a descriptor fails with EEXIST: tell_epoll is called before every "
         "wait, so epoll's having it already is a success");
  expect(told || refusal != ENOENT,
         "tell_epoll uses EPOLL_CTL_MOD or EPOLL_CTL_DEL for a descriptor that epoll does not "
         "have, and fails with ENOENT: a new one needs EPOLL_CTL_ADD, and so does a number that "
         "was closed and reused");
  expect(told || refusal == 0,
         "epoll_ctl refuses a good descriptor with %s: it takes the set, the operation, the "
         "descriptor and the address of an epoll_event, with no flag that these do not allow",
         error_name(refusal));
  expect(bool(told),
         "tell_epoll fails with %s although no call to epoll has failed: it must succeed unless "
         "one of them gives -1",
         error_name(told.error().code));
}

// A thread that waits once for `events` on `fd`, notes its name, and ends. The idle thread, and so
// Poller::wait, does not run meanwhile.
Thread& quiet_waiter(int fd, short events, const char* name = "waiter") {
  start_shipped_poller();
  static pollfd next;
  next = {fd, events, 0};
  Thread& thread = start(name, [] {
    const pollfd wanted = next;
    overheard.last_error = 0;
    errno = EDOM;
    check_told(wait_for_descriptors({&wanted, 1}, unknown_identity, never));
    note_self();
  });
  expecting("tell_epoll gives the descriptor to epoll, and returns");
  const auto find_work = std::exchange(scheduler.find_work, [] {});
  yield();
  scheduler.find_work = find_work;
  return thread;
}

Thread& waiter(int fd, short events, const char* name = "waiter") {
  Thread& thread = quiet_waiter(fd, events, name);
  settle();
  expect(is_parked(thread),
         "a thread is woken although epoll has reported nothing that it asked for: a thread may be "
         "woken only by a report that epoll_wait gave, of its own descriptor and with that "
         "report's own `events`");
  return thread;
}

void check_asked(int fd, std::uint32_t event, const char* name) {
  expect(overheard.asked[fd].events & event,
         "epoll is not asked for %s, so a thread that waits to %s would never be woken: tell_epoll "
         "is not told which way a wait goes, so it must ask for both, every time",
         name, event == EPOLLIN ? "read" : "write");
}

void dispatch(int fd, std::uint32_t events) {
  const auto count_watches = [fd] {
    int count = 0;
    const auto& list = poller->descriptors[fd].waiters;
    for (auto each = list.begin(); each != list.end() && count < 100; ++each) ++count;
    return count;
  };
  const int watches = count_watches();
  const std::size_t watch_count = poller->watch_count;
  const std::uint64_t switches = scheduler.switches;
  expecting("dispatch visits each watch of the descriptor once");
  check::if_it_ends_in(
      Trouble::loop,
      "dispatch never ends: each watch must be visited just once, and stays in its list");
  poller->dispatch(fd, events);
  expect(
      scheduler.switches == switches,
      "dispatch switches, but must only wake: the threads run when the idle thread has finished");
  expect(count_watches() == watches && poller->watch_count == watch_count,
         "dispatch takes watches out of the list, or out of `watch_count`: they must stay, since "
         "each thread removes its own");
}

// Whether a lone waiter for `wanted` is woken by a report of `events`.
bool wakes(short wanted, std::uint32_t events) {
  const int fd = sockets().near;
  const Thread& thread = quiet_waiter(fd, wanted);
  dispatch(fd, events);
  if (is_parked(thread)) return false;
  expect(thread.cause == Cause::descriptor,
         "dispatch does not wake the thread with Cause::descriptor, so its wait cannot tell why it "
         "ended");
  return true;
}

// `fd` has become ready for `thread`. dispatch is known to work, so the fault is before it.
void expect_woken(const Thread& thread, int fd, const char* story) {
  const int waits = overheard.waits;
  overheard.reported = 0;
  settle();
  if (has_ended(thread)) return;
  const epoll_event asked = overheard.asked[fd];
  expect(overheard.waits > waits,
         "%s is not woken: Poller::wait does not call epoll_wait, but must at every call, even "
         "with a timeout of 0",
         story);
  expect(overheard.reported != 0 || !(asked.events & EPOLLONESHOT),
         "%s is not woken: after one report EPOLLONESHOT silences the descriptor, although threads "
         "still wait for it",
         story);
  expect(overheard.reported != 0 || asked.events != 0,
         "%s is not woken: the descriptor has been taken out of epoll, although a thread still "
         "waits for it",
         story);
  expect(overheard.reported != 0,
         "%s is not woken, since epoll reports nothing: it must have the descriptor, for EPOLLIN "
         "and EPOLLOUT, for as long as anyone waits",
         story);
  expect(asked.data.fd == fd,
         "%s is not woken: the `data` given to epoll_ctl is %d, not the descriptor, %d, and a "
         "report has nothing else to say whose it is",
         story, asked.data.fd, fd);
  fail(
      "%s is not woken, although epoll_wait gave the report, and dispatch works: Poller::wait must "
      "call dispatch for each report, from the first, with its `data.fd` and all its `events`",
      story);
}

// Calls Poller::wait as the idle thread would on the real clock.
void timed_wait(Nanos timeout) {
  overheard.timeout = timeout;
  overheard.reports_in_call = 0;
  overheard.signalled = false;
  overheard.caller = __builtin_frame_address(0);
  const int waits = overheard.waits;
  expecting("Poller::wait returns when there is a report, or its timeout has passed");
  check::if_it_ends_in(Trouble::blocked,
                       "Poller::wait goes on waiting after a report: it must dispatch what one "
                       "epoll_wait gives and return, so that the threads which it woke can run");
  poller->wait(timeout);
  expect(overheard.waits > waits,
         "for a timeout of %ld ns, Poller::wait returns without calling epoll_wait: even a timeout "
         "of 0 must look for reports",
         timeout);
  overheard.timeout = 0;
  overheard.caller = nullptr;
}

// What epoll_wait is told, in milliseconds. One too many is let pass.
void check_timeout(int given) {
  const Nanos timeout = overheard.timeout;
  if (timeout == never) {
    return expect(given == -1,
                  "for a timeout of `never`, epoll_wait is given %d ms: `never` means no limit, "
                  "which for epoll_wait is -1",
                  given);
  }
  const Nanos wanted = std::min<Nanos>((timeout + ms - 1) / ms, INT32_MAX);
  if (wanted == INT32_MAX && given >= 24 * 3600 * 1000) return;  // any cut that leaves a day
  expect(given == wanted || (given == wanted + 1 && wanted > 0),
         "for a timeout of %ld ns, epoll_wait is told to wait for %d ms, not for %ld: %s", timeout,
         given, wanted,
         timeout == 0 ? "a timeout of 0 only looks"
                      : "it must be `timeout` in milliseconds, of 1,000,000 ns each, rounded up, "
                        "and cut to INT_MAX, or to a day at least, if it is more");
}

void check_set(const char* call, int set) {
  expect(
      set != overheard.shipped_set,
      "%s is given the shipped answer's epoll set: it must be given your own, from epoll_create1",
      call);
  if (overheard.no_set_to_be_had) return;  // epoll will refuse the -1
  expect(overheard.own_set >= 0,
         "%s is called before any epoll set of your own has been made: the first tell_epoll must "
         "make one, with epoll_create1",
         call);
  expect(set == overheard.own_set,
         "%s is given %d as its first argument, but the set that epoll_create1 made is %d: every "
         "call, in both tell_epoll and Poller::wait, must be given that same number",
         call, set, overheard.own_set);
}

}  // namespace

// These take the place of libc's.
extern "C" int epoll_create1(int flags) noexcept {
  const auto set = static_cast<int>(syscall(SYS_epoll_create1, flags));
  if (overheard.starting) return overheard.shipped_set = set;
  if (overheard.no_set_to_be_had) return errno = EMFILE, -1;
  expect(set >= 0,
         "epoll refuses to make a set: epoll_create1 takes 0 or EPOLL_CLOEXEC, and epoll_create a "
         "number above 0");
  expect(overheard.own_set < 0,
         "a second epoll set is made, but epoll_wait can watch only one: the first must serve for "
         "all the descriptors");
  return overheard.own_set = set;
}

extern "C" int epoll_create(int size) noexcept { return epoll_create1(size > 0 ? 0 : -1); }

extern "C" int epoll_ctl(int set, int operation, int fd, epoll_event* event) noexcept {
  check_set("epoll_ctl", set);
  long result = syscall(SYS_epoll_ctl, set, operation, fd, event);
  if (result == 0 && operation != EPOLL_CTL_DEL && overheard.refusal != 0) {
    errno = overheard.refusal;
    result = -1;
  }
  ++overheard.controls;
  overheard.last_error = result == 0 ? 0 : errno;
  if (result == 0 && fd < most_descriptors) {
    overheard.asked[fd] = operation == EPOLL_CTL_DEL ? epoll_event{} : *event;
  }
  return static_cast<int>(result);
}

extern "C" int epoll_wait(int set, epoll_event* reports, int most, int timeout) {
  check_set("epoll_wait", set);
  expect(most > 0,
         "epoll_wait is told that there is room for %d reports: its third argument is the length "
         "of the array, and its fourth the timeout",
         most);
  expect(most * sizeof *reports <= std::exchange(room_for_reports, SIZE_MAX) &&
             (reports > overheard.caller || reports + most <= overheard.caller),
         "epoll_wait is told that there is room for %d reports, which is more than the array "
         "holds: that must be at most the array's length, in elements, not bytes",
         most);
  if (overheard.caller && overheard.reports_in_call > 0) {
    expect(timeout == 0,
           "Poller::wait has had reports, and calls epoll_wait again with a timeout: the threads "
           "that it woke must not be kept waiting, so after a report it may only look, or return");
  } else {
    check_timeout(timeout);
  }
  if (overheard.only_timeout_matters) check::pass();
  expect(++overheard.waits < 10'000,
         "Poller::wait calls epoll_wait over and over: it must return when the time is up, even "
         "with no report");
  expect(!overheard.signalled, "Poller::wait calls epoll_wait again after a signal");
  const bool signalled = overheard.signalled = std::exchange(overheard.signal_in_next_wait, false);
  const int count =
      signalled
          ? 0
          : static_cast<int>(syscall(SYS_epoll_pwait, set, reports, most, timeout, nullptr, 0));
  overheard.most_reports = std::max(overheard.most_reports, count);
  overheard.reports_in_call += std::max(count, 0);
  if (count > 0) overheard.reported = reports[count - 1].events;
  for (int i = std::max(count, 0); overheard.decoy >= 0 && i < most; ++i) {
    reports[i] = {EPOLLIN, overheard.asked[overheard.decoy].data};
  }
  if (signalled) errno = EINTR;
  return signalled ? -1 : count;
}

extern "C" int epoll_pwait(int set, epoll_event* reports, int most, int timeout,
                           const sigset_t* /*mask*/) {
  return epoll_wait(set, reports, most, timeout);
}

extern "C" int epoll_pwait2(int set, epoll_event* reports, int most, const timespec* timeout,
                            const sigset_t* /*mask*/) {
  const Nanos length = timeout ? timeout->tv_sec * 1000 + (timeout->tv_nsec + ms - 1) / ms : -1;
  return epoll_wait(set, reports, most, static_cast<int>(std::min<Nanos>(length, INT32_MAX)));
}

CHECK("tell_epoll gives a descriptor to epoll") {
  const Pair pair = pipe_ends();
  fill(pair.far);
  quiet_waiter(pair.near, POLLIN);
  expect(overheard.controls > 0,
         "tell_epoll does not call epoll_ctl for a new descriptor, so epoll would never report it");
  if (overheard.asked[pair.near].events == 0) check_told(Error{overheard.last_error});
  check_asked(pair.near, EPOLLIN, "EPOLLIN");
  quiet_waiter(pair.far, POLLOUT);
  expect(overheard.asked[pair.far].events,
         "tell_epoll adds the first descriptor to epoll, but not the second: only the set is made "
         "once, and every call needs its epoll_ctl");
  check_asked(pair.far, EPOLLOUT, "EPOLLOUT");
  expect(overheard.asked[pair.near].data.u64 != overheard.asked[pair.far].data.u64,
         "the `data` given to epoll_ctl is %d for two different descriptors: a report has nothing "
         "else to say whose it is, so it must still hold each one's own descriptor when epoll_ctl "
         "is called",
         overheard.asked[pair.far].data.fd);
}

CHECK("tell_epoll accepts a descriptor that epoll has already") {
  const Pair pair = sockets();
  quiet_waiter(pair.near, POLLIN);
  quiet_waiter(pair.near, POLLOUT);
  rule("a second tell_epoll for a descriptor must leave epoll watching it for all its waiters");
  check_asked(pair.near, EPOLLIN, "EPOLLIN");
  check_asked(pair.near, EPOLLOUT, "EPOLLOUT");
}

CHECK("epoll's refusal is passed on") {
  quiet_waiter(pipe_ends().near, POLLIN);
  expecting("tell_epoll returns the error with which epoll_ctl refuses a descriptor");
  for (const auto& [fd, code] : {std::pair(999, EBADF), {open("/dev/null", O_RDONLY), EPERM}}) {
    Watch watch = {{}, &this_thread(), fd, POLLIN, false};
    const int got = poller->add_watch(watch, unknown_identity).error().code;
    expect(got != 0,
           "epoll_ctl refuses a descriptor with %s, but tell_epoll returns success, so the thread "
           "would wait for ever: only EEXIST is no failure",
           error_name(code));
    expect(got == code,
           "epoll_ctl refuses a descriptor with %s, but tell_epoll returns %s: it must pass on the "
           "errno of that very call",
           error_name(code), error_name(got));
  }
}

CHECK("a refusal is passed on from whichever call it comes") {
  const int known = pipe_ends().near;
  quiet_waiter(known, POLLIN);
  for (const int code : {ENOMEM, ENOSPC}) {
    overheard.refusal = code;
    for (const int fd : {pipe_ends().near, known}) {
      Watch& watch = *new Watch{{}, &this_thread(), fd, POLLIN, false};
      overheard.last_error = 0;
      const int got = poller->add_watch(watch, unknown_identity).error().code;
      expect(overheard.last_error != code || got == code,
             "epoll_ctl fails with %s for a descriptor that %s, but tell_epoll returns %s: the "
             "result of every call that adds or changes one counts, and its errno is passed on",
             error_name(code), fd == known ? "it has already" : "is new", error_name(got));
    }
  }
}

CHECK("a failure to make the set is passed on") {
  start_shipped_poller();
  if (overheard.own_set >= 0) return;  // it was made before main
  overheard.no_set_to_be_had = true;
  Watch watch = {{}, &this_thread(), pipe_ends().near, POLLIN, false};
  const int got = poller->add_watch(watch, unknown_identity).error().code;
  expect(got != 0,
         "epoll_create1 fails, but tell_epoll returns success, so the thread would wait for ever: "
         "when epoll refuses, an error must be returned");
}

CHECK("dispatch wakes a thread only for what it asked for") {
  const bool reader = wakes(POLLIN, EPOLLIN), writer = wakes(POLLOUT, EPOLLOUT);
  const bool wrong_reader = wakes(POLLIN, EPOLLOUT), wrong_writer = wakes(POLLOUT, EPOLLIN);
  expect(reader || !wrong_reader,
         "dispatch wakes a reader for EPOLLOUT, and not for EPOLLIN: a watch must be woken if its "
         "own `events` share a bit with the report's, and not for others");
  expect(reader || writer || !wakes(POLLIN, EPOLLIN | EPOLLERR | EPOLLHUP),
         "dispatch wakes a thread only if there is an error or a hang-up: an event that it asked "
         "for is enough by itself");
  expect(
      reader,
      "dispatch does not wake a thread that waits to read when EPOLLIN is reported: it must wake "
      "each watch of `descriptors[fd].waiters` whose `events` share a bit with the report's");
  expect(writer,
         "a thread that waits to write is not woken by dispatch when EPOLLOUT is reported: any "
         "watch whose own `events` share a bit with the report's must be woken");
  expect(!wrong_writer,
         "dispatch wakes a writer although its descriptor is only readable: a watch must be woken "
         "only if its own `events` share a bit with the report's, or for an error or a hang-up");
  expect(!wrong_reader,
         "dispatch wakes a reader although its descriptor is only writable: a watch must be woken "
         "only if its own `events` share a bit with the report's");
}

CHECK("one event in common is enough") {
  expect(wakes(POLLIN, EPOLLIN | EPOLLOUT) && wakes(POLLOUT, EPOLLIN | EPOLLOUT),
         "when a descriptor is readable and writable in one report, dispatch does not wake a "
         "thread that asked for one of the two: a report is a set of bits, any one in common is "
         "enough, and none may hide another");
  expect(wakes(POLLIN | POLLOUT, EPOLLIN) && wakes(POLLIN | POLLOUT, EPOLLOUT),
         "dispatch does not wake a thread that waits for POLLIN or POLLOUT when just one is "
         "reported: any one of the events that it asked for is enough");
}

CHECK("an error or a hang-up wakes everyone") {
  const auto wakes_all = [](std::uint32_t event) {
    return wakes(POLLIN, event) && wakes(POLLOUT, event);
  };
  const bool hang_up = wakes_all(EPOLLHUP), error = wakes_all(EPOLLERR);
  expect(hang_up && error,
         "dispatch does not wake every waiter for %s: nobody asks for that, so it must wake "
         "readers and writers alike whatever they asked for, or they would wait for ever",
         hang_up ? "an error (EPOLLERR)"
         : error ? "a hang-up (EPOLLHUP)"
                 : "an error (EPOLLERR) or a hang-up (EPOLLHUP)");
  expect(wakes(POLLOUT, EPOLLIN | EPOLLHUP) && wakes(POLLIN, EPOLLOUT | EPOLLERR),
         "dispatch overlooks an error or a hang-up that is reported together with another event: "
         "its bit must wake everyone, whatever other bits are set");
}

CHECK("any other event wakes just those who asked for it") {
  for (const auto& [event, name] : {std::pair(EPOLLRDHUP, "EPOLLRDHUP"),
                                    {EPOLLPRI, "EPOLLPRI"},
                                    {EPOLLRDNORM, "EPOLLRDNORM"},
                                    {EPOLLWRNORM, "EPOLLWRNORM"}}) {
    expect(!wakes(POLLOUT, EPOLLIN | event) && !wakes(POLLIN, EPOLLOUT | event),
           "for %s, dispatch wakes a thread that did not ask for it: only EPOLLERR and EPOLLHUP "
           "wake every waiter",
           name);
    const auto wanted = static_cast<short>(event);
    expect(wakes(wanted, event) && wakes(wanted, EPOLLHUP),
           "dispatch does not wake a thread that asked for %s, for that or for a hang-up: every "
           "bit of a watch's `events` counts, and a hang-up wakes all",
           name);
  }
}

CHECK("every waiter that a report concerns is woken, oldest first") {
  const int fd = sockets().near, other = sockets().near;
  const Thread& stranger = quiet_waiter(other, POLLIN);
  const Thread *first = &quiet_waiter(fd, POLLIN), *second = &quiet_waiter(fd, POLLIN);
  const Thread &writer = quiet_waiter(fd, POLLOUT), &behind = quiet_waiter(fd, POLLIN);
  dispatch(fd, EPOLLIN);
  expect(is_parked(stranger),
         "dispatch wakes a thread that waits for another descriptor: only "
         "`descriptors[fd].waiters` are concerned");
  expect(!is_parked(*first) && !is_parked(*second),
         "dispatch wakes only one of two readers, and epoll will not report these bytes again: it "
         "must go through the whole list");
  expect(is_parked(writer),
         "for EPOLLIN, dispatch wakes a writer that waits among readers: each watch is judged by "
         "its own `events`");
  expect(!is_parked(behind),
         "dispatch stops at a watch that the report does not concern, and misses a reader behind "
         "it: it must go through the whole list");
  expect(scheduler.run_queue.first == first && scheduler.run_queue.last == &behind,
         "dispatch does not queue the waiters oldest first, which is the order of their list");
  dispatch(fd, EPOLLHUP);
  expect(
      !is_parked(writer),
      "after a hang-up, dispatch does not go through the whole list: every waiter must be woken");
}

CHECK("the order is that of the list, whatever the report") {
  for (const auto& [events, name] : {std::pair<std::uint32_t, const char*>(EPOLLOUT, "EPOLLOUT"),
                                     {EPOLLIN | EPOLLOUT, "EPOLLIN and EPOLLOUT together"},
                                     {EPOLLERR, "EPOLLERR"},
                                     {EPOLLHUP, "EPOLLHUP"}}) {
    const int fd = sockets().near;
    std::vector<const Thread*> concerned;
    for (const short wanted : {POLLOUT, POLLIN, POLLOUT, POLLIN}) {
      const Thread& thread = quiet_waiter(fd, wanted);
      if (events != EPOLLOUT || wanted == POLLOUT) concerned.push_back(&thread);
    }
    dispatch(fd, events);
    expect(std::ranges::none_of(concerned, [](const Thread* each) { return is_parked(*each); }),
           "for %s, dispatch wakes only some of the waiters that it concerns: whatever the report, "
           "it must go through the whole list",
           name);
    auto queued = scheduler.run_queue.begin();
    for (const Thread* thread : concerned) {
      expect(&*queued == thread,
             "for %s, dispatch does not wake a mix of readers and writers oldest first: the order "
             "is that of the list, whatever each asked for",
             name);
      ++queued;
    }
    yield();
  }
}

CHECK("a report may find its waiter awake, or gone") {
  const int fd = sockets().near;
  Thread &first = quiet_waiter(fd, POLLIN), &second = quiet_waiter(fd, POLLIN);
  wake(first);
  dispatch(fd, EPOLLIN);
  expect(first.cause == Cause::thread && scheduler.run_queue.first == &first &&
             scheduler.run_queue.last == &second && check::length_of(scheduler.run_queue) == 2,
         "of two readers, one was awake already, and dispatch does not just wake the other: it "
         "must go on through the list, and leave such a thread alone, as `wake` does");
  yield();
  rule("a descriptor stays in epoll after its waiters have gone, so its list may be empty");
  for (const std::uint32_t events : {EPOLLIN, EPOLLHUP}) dispatch(fd, events);
}

CHECK("each report is judged afresh") {
  rule(
      "dispatch remembers nothing from one report to the next: what it works out holds for that "
      "report alone");
  const int fd = sockets().near;
  Thread& earlier = quiet_waiter(fd, POLLIN);
  dispatch(fd, EPOLLERR);
  scheduler.run_queue.remove(earlier);
  earlier.state = State::parked;  // as if it had run, and now waited for something else
  expect(
      !wakes(POLLOUT, EPOLLIN),
      "after a report of an error, dispatch wakes a thread for an event that it did not ask for");
  expect(wakes(POLLIN, EPOLLIN) && is_parked(earlier),
         "dispatch wakes the threads of an earlier report, for another descriptor");
}

CHECK("Poller::wait asks epoll, and dispatches nothing when there is no report") {
  overheard.decoy = pipe_ends().near;
  const Thread& reader = quiet_waiter(overheard.decoy, POLLIN);
  timed_wait(0);
  expect(is_parked(reader),
         "epoll_wait gave 0 reports, but Poller::wait dispatches an element of the array all the "
         "same: only the first `count` were filled in");
}

CHECK("a reader is woken when bytes come") {
  const Pair pair = pipe_ends();
  const Thread& reader = waiter(pair.near, POLLIN);
  send_bytes(pair.far);
  check::on_trouble([](Trouble trouble) {
    expect(trouble == Trouble::abort || trouble == Trouble::loop || overheard.reported == 0,
           "Poller::wait crashes on its first report, although dispatch works: that takes the "
           "descriptor that tell_epoll put in the report's `data`, and then its `events`");
  });
  expect_woken(reader, pair.near, "bytes came, but the thread that waits to read them");
}

CHECK("a writer is woken when there is room") {
  const Pair pair = pipe_ends();
  fill(pair.far);
  const Thread& writer = waiter(pair.far, POLLOUT);
  drain(pair.near);
  expect_woken(writer, pair.far, "there is room, but the thread that waits to write");
}

CHECK("a descriptor can be waited for again") {
  const Pair pair = pipe_ends();
  for (int round = 0; round < 3; ++round) {
    const Thread& reader = waiter(pair.near, POLLIN);
    send_bytes(pair.far);
    expect_woken(reader, pair.near, "bytes came again, but the thread that waits for them");
    drain(pair.near);
  }
}

CHECK("a descriptor is still watched after a report") {
  const Pair pair = sockets();
  fill(pair.near);
  const Thread& reader = waiter(pair.near, POLLIN);
  const Thread& writer = waiter(pair.near, POLLOUT);
  send_bytes(pair.far);
  expect_woken(reader, pair.near, "bytes came, but a reader who waits beside a writer");
  expect(is_parked(writer),
         "a writer is woken when bytes come and there is still no room, although dispatch works: "
         "it must be given just the report's own `events`");
  drain(pair.far);
  expect_woken(writer, pair.near,
               "after a report for its reader the socket has room, but its writer");
}

CHECK("a hang-up and an error reach dispatch") {
  const Pair ended = pipe_ends(), broken = pipe_ends();
  fill(broken.far);
  const Thread &reader = waiter(ended.near, POLLIN), &writer = waiter(broken.far, POLLOUT);
  close(ended.far);
  expect_woken(reader, ended.near, "the other end hung up (EPOLLHUP), but the reader");
  close(broken.near);
  expect_woken(writer, broken.far, "the pipe broke (EPOLLERR), but the writer");
}

CHECK("every report is dispatched") {
  const Pair pairs[] = {pipe_ends(), pipe_ends()};
  const Thread* readers[] = {&waiter(pairs[0].near, POLLIN), &waiter(pairs[1].near, POLLIN)};
  for (const Pair& pair : pairs) send_bytes(pair.far);
  settle();
  expect(
      has_ended(*readers[0]) && has_ended(*readers[1]),
      "two descriptors became readable together, and one epoll_wait gave %d reports, but not both "
      "readers are woken: each report that it gave must be dispatched, with its own descriptor",
      overheard.most_reports);
}

CHECK("each report has its own events") {
  const Pair empty = pipe_ends(), full = pipe_ends();
  fill(full.far);
  const Thread &reader = waiter(empty.near, POLLIN), &writer = waiter(full.far, POLLOUT);
  send_bytes(empty.far);
  drain(full.near);
  settle();
  expect(has_ended(reader) && has_ended(writer),
         "one descriptor became readable and another writable together, and only one waiter is "
         "woken: each report must be dispatched with its own `events`, not another's");
}

CHECK("no report affects the next of its batch") {
  const Pair deserted = pipe_ends(), ended = pipe_ends(), plain = pipe_ends(), both = sockets();
  wake(waiter(deserted.near, POLLIN));
  fill(both.near);
  const Thread& writer = waiter(both.near, POLLOUT);
  const Thread* readers[] = {&waiter(ended.near, POLLIN), &waiter(plain.near, POLLIN)};
  send_bytes(deserted.far);
  close(ended.far);
  send_bytes(both.far);
  send_bytes(plain.far);
  for (int report = 0; report < 4; ++report) settle();
  expect(has_ended(*readers[0]) && has_ended(*readers[1]),
         "a batch began with a report that nobody waits for and a hang-up, and not all its readers "
         "are woken: every report must be dispatched, whatever came before it");
  expect(is_parked(writer),
         "a writer with no room is woken by a batch that holds another descriptor's hang-up: each "
         "report must be dispatched with just its own `events`");
}

CHECK("descriptor 0 is like any other") {
  const Pair pair = pipe_ends();
  dup2(pair.near, 0);
  rule("the descriptor was 0, which is as good as any other");
  const Thread& reader = waiter(0, POLLIN);
  send_bytes(pair.far);
  expect_woken(reader, 0, "bytes came, but the thread that waits for them");
}

CHECK("a number that is closed and reused works") {
  for (int use = 0; use < 2; ++use) {
    const Pair pair = pipe_ends();
    const int controls = overheard.controls;
    const Thread& reader = waiter(pair.near, POLLIN);
    expect(overheard.controls > controls,
           "a new pipe has the number of one that was closed, and tell_epoll skips epoll_ctl for a "
           "number that it has seen: closing took the old one out of epoll, so epoll must be told "
           "again");
    if (overheard.last_error == ENOENT) check_told(Error{ENOENT});
    check_asked(pair.near, EPOLLOUT, "EPOLLOUT when a number is reused");
    send_bytes(pair.far);
    expect_woken(reader, pair.near,
                 "a new pipe has the number of one that was closed, and its reader");
    forget_descriptor(pair.near);
    close(pair.near);
    close(pair.far);
  }
}

CHECK("a wait lasts for its timeout") {
  Thread& reader = waiter(pipe_ends().near, POLLIN);
  for (const Nanos timeout : {3 * ms, ms / 2, 2 * ms - 1, ms + 1, Nanos{1}}) timed_wait(timeout);
  wake(reader);
  yield();
  rule("no thread waits for a descriptor any more, but Poller::wait must still sleep");
  timed_wait(ms);
}

CHECK("a long timeout is not cut short") {
  waiter(pipe_ends().near, POLLIN);
  overheard.only_timeout_matters = true;
  timed_wait(3600 * one_second);
}

CHECK("a timeout that is too long for epoll_wait is held to its most") {
  waiter(pipe_ends().near, POLLIN);
  overheard.only_timeout_matters = true;
  timed_wait(((Nanos{1} << 32) + 5) * ms);  // 49 days, of which an int would keep 5 ms
}

CHECK("a wait with no limit lasts until there is a report") {
  const int timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK);  // readable when it rings
  const Thread& reader = waiter(timer, POLLIN);
  const itimerspec soon = {{}, {0, 5 * ms}};
  timerfd_settime(timer, 0, &soon, nullptr);

  timed_wait(never);
  expect(!is_parked(reader),
         "with a timeout of `never`, the report that ends the wait is not dispatched");
  waiter(pipe_ends().near, POLLIN);
}

CHECK("there may be more reports than the array holds") {
  std::vector<std::pair<Pair, const Thread*>> readers(300);
  for (auto& [pair, reader] : readers) {
    pair = pipe_ends();
    reader = &quiet_waiter(pair.near, POLLIN);
    send_bytes(pair.far);
  }
  timed_wait(5 * ms);
  for (const auto& [pair, reader] : readers) {
    settle();  // an answer may take one report at a time
    expect(
        has_ended(*reader),
        "300 pipes became readable together, epoll_wait gave %d reports at once, and a reader is "
        "not woken: each report that it gives must be dispatched, to the last of a full array",
        overheard.most_reports);
  }
}

CHECK("a descriptor that stays ready lets the idle thread sleep") {
  waiter(pipe_ends().near, POLLIN);
  for (const int waits : {1, 2, 1}) {  // a new number, one that epoll has, and one that is reused
    const Pair pair = pipe_ends();
    for (int i = 0; i < waits; ++i) waiter(pair.near, POLLIN);
    send_bytes(pair.far);
    settle();
    overheard.reported = 0;
    timed_wait(0);
    expect(overheard.reported == 0,
           "unread bytes are reported at every wait (level-triggered), so the idle thread spins: "
           "epoll must report only changes, as it does if the descriptor's latest epoll_ctl asked "
           "for EPOLLET");
    forget_descriptor(pair.near);
    close(pair.near);
    close(pair.far);
  }
}

CHECK("a signal wakes nobody") {
  const int fd = pipe_ends().near;
  const Thread& reader = waiter(fd, POLLIN);
  overheard.decoy = fd;
  rule(
      "after a signal epoll_wait gives -1 and EINTR. That is no error, and no count of reports "
      "either, so Poller::wait just returns");
  for (const Nanos timeout : {Nanos{0}, 5 * ms, never}) {
    overheard.signal_in_next_wait = true;
    timed_wait(timeout);
  }
  expect(is_parked(reader), "epoll_wait gave -1, and Poller::wait woke a thread");
}

CHECK("a long timeout is rounded and cut as exactly as a short one") {
  waiter(pipe_ends().near, POLLIN);
  constexpr Nanos hour = 3600 * one_second;
  for (const Nanos timeout : {one_second + 1, 20 * hour + 1, 720 * hour, 876'000 * hour}) {
    overheard.signal_in_next_wait = true;  // so that it takes no time
    timed_wait(timeout);
  }
}

}  // namespace grading
