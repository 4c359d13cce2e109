// The rest of libc that threads meet in: output, descriptors, signal handlers and futexes.
#include <fcntl.h>
#include <linux/futex.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <tuple>

#include <weft/net/poll.hpp>
#include <weft/posix/call.hpp>

extern "C" [[gnu::weak]] const char weft_is_cxx[];  // `weft c++` defines it

namespace weft::posix {
namespace {

std::array<struct sigaction, NSIG> actions;
volatile std::uint64_t signals_handled = 0;
WaitQueue futex_waiters;

void run_handler(int number, siginfo_t* info, void* context) {
  const int outer = std::exchange(handled_signal, number);
  actions[number].sa_sigaction(number, info, context);
  handled_signal = outer;
  signals_handled = signals_handled + 1;
}

// libc is never preempted, but the moment before it prints is as good as any other.
void before_output(Site site) {
  if (!in_program) return;
  const Call call(site, nullptr);
  call.self.watch.reset();
}

void wait_until_ready(int fd, short events, Site site) {
  if (!in_program || handled_signal != 0) return;
  const Call call(site, nullptr);
  const KeepErrno keep;
  call.self.watch.reset();
  pollfd wanted = {fd, events, 0};
  if (::poll(&wanted, 1, 0) != 0 || fcntl(fd, F_GETFL) & O_NONBLOCK) return;
  std::ignore = weft::poll({&wanted, 1}, forever, call.line());
}

// Just the operations that std::future, std::latch and their kin are built on.
long futex(const int* word, int operation, int value, const timespec* time, Site site) {
  const int command = operation & FUTEX_CMD_MASK;
  const Call call(site, word);
  if (!weft_is_cxx ||
      (command != FUTEX_WAIT && command != FUTEX_WAKE && command != FUTEX_WAIT_BITSET)) {
    refuse("a raw futex; use a mutex, a condition or a semaphore");
  }
  if (command == FUTEX_WAKE) {
    int woken = 0;
    for (Thread *each = futex_waiters.first, *next; each && woken < value; each = next) {
      next = each->in_queue.next;
      if (self_of(*each).subject == word) wake(*each), ++woken;
    }
    return woken;
  }
  if (*word != value) return as_errno(EAGAIN);
  Nanos deadline =
      deadline_of(operation & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC, time);
  if (time && command == FUTEX_WAIT) deadline = now() + time->tv_sec * one_second + time->tv_nsec;
  call.self.subject = word;
  const int error = call.wait(Reason::condition, &futex_waiters, deadline);
  call.self.subject = nullptr;
  return as_errno(error);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define AFTER(preparation, Type, name, parameters, ...)                                          \
  [[gnu::constructor(103)]] static void find_##name() { WEFT_LIBC(name); } /* before any fork */ \
  WEFT_POSIX Type name parameters { return preparation, WEFT_LIBC(name)(__VA_ARGS__); }
// NOLINTEND(bugprone-macro-parentheses)
#define OUTPUT before_output(WEFT_CALLER)
#define READY(events) (flags & MSG_DONTWAIT ? void() : wait_until_ready(fd, events, WEFT_CALLER))
AFTER(OUTPUT, int, puts, (const char* text), text)
AFTER(OUTPUT, int, fputs, (const char* text, FILE* file), text, file)
AFTER(OUTPUT, int, fputc, (int letter, FILE* file), letter, file)
AFTER(OUTPUT, int, putc, (int letter, FILE* file), letter, file)
AFTER(OUTPUT, size_t, fwrite, (const void* from, size_t size, size_t n, FILE* file), from, size, n,
      file)
AFTER(wait_until_ready(fd, POLLIN, WEFT_CALLER), ssize_t, read, (int fd, void* to, size_t n), fd,
      to, n)
AFTER(wait_until_ready(fd, POLLOUT, WEFT_CALLER), ssize_t, write,
      (int fd, const void* from, size_t n), fd, from, n)
AFTER(wait_until_ready(fd, POLLIN, WEFT_CALLER), int, accept,
      (int fd, sockaddr* peer, socklen_t* size), fd, peer, size)
AFTER(READY(POLLIN), ssize_t, recv, (int fd, void* to, size_t n, int flags), fd, to, n, flags)
AFTER(READY(POLLIN), ssize_t, recvfrom,
      (int fd, void* to, size_t n, int flags, sockaddr* peer, socklen_t* size), fd, to, n, flags,
      peer, size)
AFTER(READY(POLLOUT), ssize_t, send, (int fd, const void* from, size_t n, int flags), fd, from, n,
      flags)

WEFT_POSIX int printf(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = (OUTPUT, std::vprintf(format, arguments));
  va_end(arguments);
  return length;
}

WEFT_POSIX int poll(pollfd* fds, nfds_t count, int milliseconds) {
  if (!in_program) return WEFT_LIBC(poll)(fds, count, milliseconds);
  const Call call(WEFT_CALLER, nullptr);
  const Timeout timeout = milliseconds < 0 ? forever : std::chrono::milliseconds(milliseconds);
  const Result<int> ready = weft::poll({fds, count}, timeout, call.line());
  return ready ? *ready : as_errno(ready.error().code);
}

WEFT_POSIX int sigaction(int number, const struct sigaction* action,
                         struct sigaction* old) noexcept {
  if (number < 1 || number >= NSIG) return as_errno(EINVAL);
  const struct sigaction earlier = actions[number];
  struct sigaction ours = action ? *action : earlier;
  if (in_program && action && ours.sa_handler != SIG_DFL && ours.sa_handler != SIG_IGN) {
    actions[number] = ours;
    ours.sa_sigaction = run_handler;
    ours.sa_flags |= SA_SIGINFO;
  }
  const int result = WEFT_LIBC(sigaction)(number, action ? &ours : nullptr, old);
  if (result == 0 && old && old->sa_sigaction == run_handler) *old = earlier;
  // Weft's own timer is no reason for a deadlocked program to go on waiting.
  if (number == watch_signal && old && !in_program) *old = earlier;
  return result;
}

WEFT_POSIX sighandler_t signal(int number, sighandler_t handler) noexcept {
  struct sigaction action = {}, old = {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  return sigaction(number, &action, &old) == 0 ? old.sa_handler : SIG_ERR;
}

WEFT_POSIX int pause() {
  if (!in_program) return WEFT_LIBC(pause)();
  const Call call(WEFT_CALLER, nullptr);
  for (const std::uint64_t before = signals_handled; signals_handled == before;) {
    call.wait(Reason::sleep, nullptr, now() + one_second / 20);
  }
  return as_errno(EINTR);
}

WEFT_POSIX long syscall(long number, ...) noexcept {
  va_list list;
  va_start(list, number);
  std::array<long, 6> a{};
  for (long& each : a) each = va_arg(list, long);
  va_end(list);
  if (in_program && number == SYS_gettid) return gettid();
  if (in_program && number == SYS_futex) {  // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return futex(reinterpret_cast<int*>(a[0]), a[1], a[2], reinterpret_cast<timespec*>(a[3]),
                 WEFT_CALLER);
  }
  return WEFT_LIBC(syscall)(number, a[0], a[1], a[2], a[3], a[4], a[5]);
}

}  // namespace weft::posix
