// The functions that stand in for libc's. Each passes the call on, unless the running thread has
// enabled hooks and the call could block.
//
// The kernel's own calls come through here too. They never ask to block, so they never park.
//
// All are in one file because a linker takes whole files from a static library: a program that
// calls enable_hooks gets every hook, also those that only its shared libraries call.
#undef _FILE_OFFSET_BITS  // or sendfile would mean sendfile64
#undef _FORTIFY_SOURCE    // or libc's headers would define some of these names themselves

#include <weft/hooks/hooks.hpp>

#include <co_routine.h>
#include <sys/time.h>

#include <climits>

#include <weft/compat/hooked.hpp>
#include <weft/hooks/blocking.hpp>
#include <weft/hooks/callers.hpp>
#include <weft/hooks/shortcut.hpp>
#include <weft/task/launch.hpp>

using namespace weft;
using namespace weft::compat;
using namespace weft::hooks;

bool weft::enable_hooks(bool on) { return set_hooked(this_thread(), on); }

bool weft::hooks_enabled() {
  return !in_vfork_child() && scheduler.current && is_hooked(*scheduler.current);
}

void co_enable_hook_sys() { enable_hooks(); }

namespace {

// Now, because the first call might come from a signal handler, where dlsym is not safe.
[[maybe_unused]] const Libc& found_at_start = libc();

bool parks_to_receive(int flags) {
  return hooks_enabled() && !(flags & (MSG_DONTWAIT | MSG_ERRQUEUE | MSG_OOB));
}

bool parks_to_send(int flags) {
  return hooks_enabled() && !(flags & (MSG_DONTWAIT | MSG_FASTOPEN));
}

// Here and below, arguments that make no sense are left for libc to refuse.
bool parks_with(const iovec* buffers, int count) {
  return hooks_enabled() && buffers && count > 0 && count <= IOV_MAX &&
         total_size(std::span(buffers, count)) > 0;
}

bool is_valid(const timespec* time) {
  return time && time->tv_sec >= 0 && time->tv_nsec >= 0 && time->tv_nsec < one_second;
}

ssize_t read_at(Site site, int fd, void* buffer, size_t size) {
  if (!hooks_enabled() || is_stream_call(site)) return libc().read(fd, buffer, size);
  const iovec whole = {buffer, size};
  return count_to_c(read_buffers(fd, {&whole, 1}, site));
}

ssize_t recvfrom_at(Site site, int fd, void* buffer, size_t size, int flags, sockaddr* sender,
                    socklen_t* sender_size) {
  if (!parks_to_receive(flags) || (sender && !sender_size)) {
    return libc().recvfrom(fd, buffer, size, flags, sender, sender_size);
  }
  if (flags == 0 && !sender) {
    return count_to_c(receive_bytes(fd, {static_cast<char*>(buffer), size}, site));
  }
  iovec whole = {buffer, size};
  msghdr message = {sender, sender ? *sender_size : 0, &whole, 1, nullptr, 0, 0};
  const Result<std::size_t> got = receive_message(fd, message, flags, site);
  if (got && sender) *sender_size = message.msg_namelen;
  return count_to_c(got);
}

ssize_t sendto_at(Site site, int fd, const void* bytes, size_t size, int flags,
                  const sockaddr* receiver, socklen_t receiver_size) {
  if (!parks_to_send(flags)) return libc().sendto(fd, bytes, size, flags, receiver, receiver_size);
  iovec whole = {const_cast<void*>(bytes), size};
  const msghdr message = {const_cast<sockaddr*>(receiver), receiver_size, &whole, 1, nullptr, 0, 0};
  return count_to_c(send_message(fd, message, flags, site));
}

ssize_t sendfile_at(Site site, int fd, int file, off_t* offset, size_t count) {
  const bool parks = hooks_enabled() && is_blocking(fd) &&
                     socket_option(fd, SO_TYPE) == SOCK_STREAM && lseek(file, 0, SEEK_CUR) >= 0;
  if (!parks) return libc().sendfile(fd, file, offset, count);
  try {
    return count_to_c(send_file(fd, file, offset, count, site));
  } catch (const Cancelled&) {  // libc promises that sendfile does not throw
    errno = EINTR;
    return -1;
  }
}

pid_t waitpid_at(Site site, pid_t which, int* status, int options) {
  if (!hooks_enabled() || (options & WNOHANG)) return libc().waitpid(which, status, options);
  return static_cast<pid_t>(count_to_c(wait_for_child(which, status, options, site)));
}

int accept_at(Site site, int fd, sockaddr* peer, socklen_t* size, int flags) {
  if (!hooks_enabled() || !is_blocking(fd)) return libc().accept4(fd, peer, size, flags);
  return static_cast<int>(count_to_c(accept_connection(fd, peer, size, flags, site)));
}

int poll_at(Site site, pollfd* fds, nfds_t count, int milliseconds) {
  if (!hooks_enabled() || milliseconds == 0) return libc().poll(fds, count, milliseconds);
  return poll_like_c(fds, count, milliseconds, site);
}

// Null means for ever. With no time to wait, or a mask for signals to end the wait, libc does it.
bool parks_for(const timespec* timeout, const sigset_t* mask) {
  return hooks_enabled() && !mask &&
         (!timeout || (is_valid(timeout) && !to_timeout(*timeout).is_zero()));
}

int ppoll_at(Site site, pollfd* fds, nfds_t count, const timespec* timeout, const sigset_t* mask) {
  if (!parks_for(timeout, mask)) return libc().ppoll(fds, count, timeout, mask);
  return static_cast<int>(
      count_to_c(weft::poll({fds, count}, timeout ? to_timeout(*timeout) : forever, site)));
}

int nanosleep_at(Site site, timespec length, timespec* rest) {
  const Timeout timeout = to_timeout(length);
  const Nanos deadline = timeout.deadline();
  const Status slept = sleep_for(timeout, site);
  if (!slept && rest) as_timespec(std::max<Nanos>(deadline - now(), 0), *rest);
  return to_c(slept);
}

// Whoever closes a descriptor, its waiters must not go on to use the next file with its number.
void fail_waiters(int fd) {
  const KeepErrno keep;
  Shortcut::note_close(fd);
  if (has_waiters(fd) && !in_vfork_child()) forget_descriptor(fd);
}

}  // namespace

extern "C" {

ssize_t read(int fd, void* buffer, size_t size) { return read_at(WEFT_CALLER, fd, buffer, size); }

ssize_t readv(int fd, const iovec* buffers, int count) {
  if (!parks_with(buffers, count)) return libc().readv(fd, buffers, count);
  return count_to_c(read_buffers(fd, std::span(buffers, count), WEFT_CALLER));
}

ssize_t recv(int fd, void* buffer, size_t size, int flags) {
  return recvfrom_at(WEFT_CALLER, fd, buffer, size, flags, nullptr, nullptr);
}

ssize_t recvfrom(int fd, void* buffer, size_t size, int flags, sockaddr* sender,
                 socklen_t* sender_size) {
  return recvfrom_at(WEFT_CALLER, fd, buffer, size, flags, sender, sender_size);
}

ssize_t recvmsg(int fd, msghdr* message, int flags) {
  if (!parks_to_receive(flags) || !message) return libc().recvmsg(fd, message, flags);
  return count_to_c(receive_message(fd, *message, flags, WEFT_CALLER));
}

int recvmmsg(int fd, mmsghdr* messages, unsigned count, int flags, timespec* timeout) {
  if (!parks_to_receive(flags) || (timeout && !is_valid(timeout))) {
    return libc().recvmmsg(fd, messages, count, flags, timeout);
  }
  return static_cast<int>(
      count_to_c(receive_messages(fd, {messages, count}, flags, timeout, WEFT_CALLER)));
}

ssize_t write(int fd, const void* bytes, size_t size) {
  if (!hooks_enabled() || is_stream_call(WEFT_CALLER)) return libc().write(fd, bytes, size);
  const iovec whole = {const_cast<void*>(bytes), size};
  return count_to_c(write_buffers(fd, {&whole, 1}, WEFT_CALLER));
}

ssize_t writev(int fd, const iovec* buffers, int count) {
  if (!parks_with(buffers, count) || is_stream_call(WEFT_CALLER))
    return libc().writev(fd, buffers, count);
  return count_to_c(write_buffers(fd, std::span(buffers, count), WEFT_CALLER));
}

ssize_t send(int fd, const void* bytes, size_t size, int flags) {
  return sendto_at(WEFT_CALLER, fd, bytes, size, flags, nullptr, 0);
}

ssize_t sendto(int fd, const void* bytes, size_t size, int flags, const sockaddr* receiver,
               socklen_t receiver_size) {
  return sendto_at(WEFT_CALLER, fd, bytes, size, flags, receiver, receiver_size);
}

ssize_t sendmsg(int fd, const msghdr* message, int flags) {
  if (!parks_to_send(flags) || !message) return libc().sendmsg(fd, message, flags);
  return count_to_c(send_message(fd, *message, flags, WEFT_CALLER));
}

int sendmmsg(int fd, mmsghdr* messages, unsigned count, int flags) {
  if (!parks_to_send(flags) || !messages) return libc().sendmmsg(fd, messages, count, flags);
  return static_cast<int>(count_to_c(send_messages(fd, {messages, count}, flags, WEFT_CALLER)));
}

ssize_t sendfile(int fd, int file, off_t* offset, size_t count) noexcept {
  return sendfile_at(WEFT_CALLER, fd, file, offset, count);
}

ssize_t sendfile64(int fd, int file, off_t* offset, size_t count) noexcept {
  return sendfile_at(WEFT_CALLER, fd, file, offset, count);
}

int getaddrinfo(const char* host, const char* service, const addrinfo* hints, addrinfo** found) {
  if (!hooks_enabled() || !host) return libc().getaddrinfo(host, service, hints, found);
  return look_up(host, service, hints, found, WEFT_CALLER);
}

int connect(int fd, const sockaddr* peer, socklen_t size) {
  if (!hooks_enabled() || !is_blocking(fd)) return libc().connect(fd, peer, size);
  return to_c(make_connection(fd, peer, size, WEFT_CALLER));
}

int accept(int fd, sockaddr* peer, socklen_t* size) {
  return accept_at(WEFT_CALLER, fd, peer, size, 0);
}

int accept4(int fd, sockaddr* peer, socklen_t* size, int flags) {
  return accept_at(WEFT_CALLER, fd, peer, size, flags);
}

int poll(pollfd* fds, nfds_t count, int milliseconds) {
  return poll_at(WEFT_CALLER, fds, count, milliseconds);
}

int ppoll(pollfd* fds, nfds_t count, const timespec* timeout, const sigset_t* mask) {
  return ppoll_at(WEFT_CALLER, fds, count, timeout, mask);
}

int pselect(int count, fd_set* read, fd_set* write, fd_set* urgent, const timespec* timeout,
            const sigset_t* mask) {
  if (!parks_for(timeout, mask)) return libc().pselect(count, read, write, urgent, timeout, mask);
  const Nanos deadline = timeout ? to_timeout(*timeout).deadline() : never;
  return static_cast<int>(
      count_to_c(select_descriptors(count, {read, write, urgent}, deadline, WEFT_CALLER)));
}

int select(int count, fd_set* read, fd_set* write, fd_set* urgent, timeval* timeout) {
  const bool waits =
      !timeout || (timeout->tv_sec >= 0 && timeout->tv_usec >= 0 && timerisset(timeout));
  if (!hooks_enabled() || !waits) return libc().select(count, read, write, urgent, timeout);
  const Nanos deadline = timeout ? to_timeout(*timeout).deadline() : never;
  const auto ready = select_descriptors(count, {read, write, urgent}, deadline, WEFT_CALLER);
  if (timeout) {
    const Nanos left = std::max<Nanos>(deadline - now(), 0);
    *timeout = {left / one_second, left % one_second / 1000};
  }
  return static_cast<int>(count_to_c(ready));
}

int epoll_wait(int epoll, epoll_event* events, int most, int milliseconds) {
  if (!hooks_enabled() || milliseconds == 0)
    return libc().epoll_wait(epoll, events, most, milliseconds);
  const Timeout timeout = milliseconds < 0 ? forever : std::chrono::milliseconds(milliseconds);
  return static_cast<int>(
      count_to_c(wait_for_events(epoll, events, most, timeout.deadline(), WEFT_CALLER)));
}

int clock_nanosleep(clockid_t clock, int flags, const timespec* time, timespec* rest) {
  if (!hooks_enabled() || !is_valid(time) ||
      (clock != CLOCK_MONOTONIC && clock != CLOCK_REALTIME)) {
    return libc().clock_nanosleep(clock, flags, time, rest);
  }
  const KeepErrno keep;  // this one returns its error
  if (!(flags & TIMER_ABSTIME)) return nanosleep_at(WEFT_CALLER, *time, rest) == 0 ? 0 : errno;
  timespec present = {};
  clock_gettime(clock, &present);
  const Timeout left = to_timeout(time->tv_sec - present.tv_sec,
                                  std::chrono::nanoseconds(time->tv_nsec - present.tv_nsec));
  return sleep_for(left, WEFT_CALLER).error().code;
}

int nanosleep(const timespec* length, timespec* rest) {
  if (!hooks_enabled() || !is_valid(length)) return libc().nanosleep(length, rest);
  return nanosleep_at(WEFT_CALLER, *length, rest);
}

int usleep(useconds_t microseconds) {
  if (!hooks_enabled()) return libc().usleep(microseconds);
  return to_c(sleep_for(std::chrono::microseconds(microseconds), WEFT_CALLER));
}

unsigned sleep(unsigned seconds) {
  if (!hooks_enabled()) return libc().sleep(seconds);
  timespec rest = {};
  nanosleep_at(WEFT_CALLER, {seconds, 0}, &rest);
  return rest.tv_sec;
}

pid_t waitpid(pid_t which, int* status, int options) {
  return waitpid_at(WEFT_CALLER, which, status, options);
}

pid_t wait(int* status) { return waitpid_at(WEFT_CALLER, -1, status, 0); }

int close(int fd) {
  fail_waiters(fd);
  return libc().close(fd);
}

// These two close `to`.
int dup2(int from, int to) noexcept {
  const int result = libc().dup2(from, to);
  if (result >= 0 && from != to) fail_waiters(to);
  return result;
}

int dup3(int from, int to, int flags) noexcept {
  const int result = libc().dup3(from, to, flags);
  if (result >= 0) fail_waiters(to);
  return result;
}

// With _FORTIFY_SOURCE the compiler calls these instead, adding how much room the buffer has.
// NOLINTBEGIN(bugprone-reserved-identifier): libc fixes these names
[[noreturn]] void __chk_fail();

ssize_t __read_chk(int fd, void* buffer, size_t size, size_t room) {
  if (size > room) __chk_fail();
  return read_at(WEFT_CALLER, fd, buffer, size);
}

ssize_t __recv_chk(int fd, void* buffer, size_t size, size_t room, int flags) {
  if (size > room) __chk_fail();
  return recvfrom_at(WEFT_CALLER, fd, buffer, size, flags, nullptr, nullptr);
}

ssize_t __recvfrom_chk(int fd, void* buffer, size_t size, size_t room, int flags, sockaddr* sender,
                       socklen_t* sender_size) {
  if (size > room) __chk_fail();
  return recvfrom_at(WEFT_CALLER, fd, buffer, size, flags, sender, sender_size);
}

int __poll_chk(pollfd* fds, nfds_t count, int milliseconds, size_t room) {
  if (count > room / sizeof(pollfd)) __chk_fail();
  return poll_at(WEFT_CALLER, fds, count, milliseconds);
}

int __ppoll_chk(pollfd* fds, nfds_t count, const timespec* timeout, const sigset_t* mask,
                size_t room) {
  if (count > room / sizeof(pollfd)) __chk_fail();
  return ppoll_at(WEFT_CALLER, fds, count, timeout, mask);
}
// NOLINTEND(bugprone-reserved-identifier)

}  // extern "C"
