#include "kernel/support/taps.hpp"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <ctime>
#include <memory_resource>
#include <mutex>
#include <new>
#include <set>

namespace taps {
namespace {

std::atomic<long> bytes = 0;

// A count would not do, since libstdc++ allocates unseen what inline code then frees. Addresses are
// kept inverted, or a leak checker would take them for pointers.
struct Blocks {
  std::mutex mutex;
  std::pmr::set<std::uintptr_t> inverted;  // its own memory comes and goes inside libstdc++
};

Blocks& blocks() {
  alignas(Blocks) static std::byte never_destroyed[sizeof(Blocks)];
  static auto* const only = new (never_destroyed) Blocks;
  return *only;
}

void* counted(void* block) {
  const std::scoped_lock lock(blocks().mutex);
  if (block) blocks().inverted.insert(~reinterpret_cast<std::uintptr_t>(block));
  return block;
}

void uncount(const void* block) {
  const std::scoped_lock lock(blocks().mutex);
  blocks().inverted.erase(~reinterpret_cast<std::uintptr_t>(block));
}

bool wait_strikes(const timespec* limit) {
  last_wait_limit = limit ? limit->tv_sec * 1'000'000'000 + limit->tv_nsec : -1;
  return os_wait.strikes();
}

}  // namespace

constinit thread_local Tap allocation, mmap, mprotect, guard_advice, bulk_advice, epoll_create,
    epoll_ctl, epoll_pwait2, os_wait, accept, receive, send;
constinit thread_local bool guard_advice_is_ignored = false;
constinit thread_local std::size_t most_bytes_per_send = SIZE_MAX;
constinit thread_local long wall_clock_step = 0;
constinit thread_local std::int64_t last_wait_limit = 0;

void Tap::fail(int code, long after, long times) {
  code_ = code;
  after_ = after;
  times_ = times;
}

bool Tap::strikes() {
  ++calls;
  if (times_ == 0 || after_-- > 0) return false;
  --times_;
  ++failures;
  errno = code_;
  return true;
}

void imitate_old_linux() {
  guard_advice.fail(EINVAL);
  epoll_pwait2.fail(ENOSYS);
}

void forget_blocks() { blocks().inverted.clear(); }
long live_blocks() { return std::ssize(blocks().inverted); }
long mapped_bytes() { return bytes; }

}  // namespace taps

// CMakeLists.txt finds the names to wrap by looking for these lines.
// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses)
#define WRAP(Result, name, ...)                 \
  extern "C" Result __real_##name(__VA_ARGS__); \
  extern "C" [[gnu::used]] Result __wrap_##name(__VA_ARGS__)

WRAP(void*, malloc, size_t size) {
  return taps::allocation.strikes() ? nullptr : taps::counted(__real_malloc(size));
}

WRAP(void, free, void* block) {
  taps::uncount(block);
  __real_free(block);
}

WRAP(void*, _Znwm, size_t size) {  // operator new
  if (taps::allocation.strikes()) throw std::bad_alloc();
  return taps::counted(__real__Znwm(size));
}

WRAP(void*, _ZnwmRKSt9nothrow_t, size_t size, const std::nothrow_t& tag) {
  return taps::allocation.strikes() ? nullptr
                                    : taps::counted(__real__ZnwmRKSt9nothrow_t(size, tag));
}

WRAP(void, _ZdlPv, void* block) {  // operator delete
  taps::uncount(block);
  __real__ZdlPv(block);
}

WRAP(void, _ZdlPvm, void* block, size_t size) {
  taps::uncount(block);
  __real__ZdlPvm(block, size);
}

WRAP(void*, mmap, void* at, size_t size, int protection, int flags, int fd, off_t offset) {
  if (taps::mmap.strikes()) return MAP_FAILED;
  void* memory = __real_mmap(at, size, protection, flags, fd, offset);
  if (memory != MAP_FAILED) taps::bytes += static_cast<long>(size);
  return memory;
}

WRAP(int, munmap, void* at, size_t size) {
  taps::bytes -= static_cast<long>(size);
  return __real_munmap(at, size);
}

WRAP(int, mprotect, void* at, size_t size, int protection) {
  return taps::mprotect.strikes() ? -1 : __real_mprotect(at, size, protection);
}

WRAP(int, madvise, void* at, size_t size, int advice) {
  constexpr int guard_install = 102;
  if (advice == guard_install && taps::guard_advice_is_ignored) return 0;
  if (advice == guard_install && taps::guard_advice.strikes()) return -1;
  return __real_madvise(at, size, advice);
}

WRAP(int, epoll_create1, int flags) {
  return taps::epoll_create.strikes() ? -1 : __real_epoll_create1(flags);
}

WRAP(int, epoll_ctl, int epoll, int operation, int fd, epoll_event* event) {
  return taps::epoll_ctl.strikes() ? -1 : __real_epoll_ctl(epoll, operation, fd, event);
}

WRAP(int, epoll_wait, int epoll, epoll_event* ready, int most, int milliseconds) {
  const timespec limit = {0, milliseconds * 1'000'000L};
  if (taps::wait_strikes(milliseconds < 0 ? nullptr : &limit)) return -1;
  return __real_epoll_wait(epoll, ready, most, milliseconds);
}

WRAP(int, ppoll, pollfd* fds, nfds_t count, const timespec* limit, const sigset_t* mask) {
  return taps::wait_strikes(limit) ? -1 : __real_ppoll(fds, count, limit, mask);
}

WRAP(long, syscall, long number, long a, long b, long c, const timespec* d, long e, long f) {
  if (number == SYS_epoll_pwait2 && (taps::epoll_pwait2.strikes() || taps::wait_strikes(d))) {
    return -1;
  }
  if (number == SYS_process_madvise && taps::bulk_advice.strikes()) return -1;
  return __real_syscall(number, a, b, c, d, e, f);
}

WRAP(int, accept4, int fd, sockaddr* peer, socklen_t* size, int flags) {
  return taps::accept.strikes() ? -1 : __real_accept4(fd, peer, size, flags);
}

WRAP(ssize_t, recv, int fd, void* buffer, size_t size, int flags) {
  return taps::receive.strikes() ? -1 : __real_recv(fd, buffer, size, flags);
}

WRAP(ssize_t, send, int fd, const void* bytes, size_t size, int flags) {
  if (taps::send.strikes()) return -1;
  return __real_send(fd, bytes, std::min(size, taps::most_bytes_per_send), flags);
}

WRAP(ssize_t, sendmsg, int fd, const msghdr* message, int flags) {
  if (taps::most_bytes_per_send == SIZE_MAX) return __real_sendmsg(fd, message, flags);
  return __wrap_send(fd, message->msg_iov->iov_base, message->msg_iov->iov_len, flags);
}

WRAP(int, clock_gettime, clockid_t clock, timespec* time) {
  const int result = __real_clock_gettime(clock, time);
  if (clock == CLOCK_REALTIME) time->tv_sec += taps::wall_clock_step;
  return result;
}
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)
