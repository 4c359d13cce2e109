// st.h: descriptors and transfers.
#include <fcntl.h>

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include <weft/compat/st_socket.hpp>
#include <weft/compat/translate.hpp>

using namespace weft;
using namespace weft::compat;

struct _st_netfd {  // NOLINT(bugprone-reserved-identifier): st.h fixes this name
  StSocket socket;
  void* specific = nullptr;
  void (*destructor)(void*) = nullptr;
};

namespace {

// The handle is allocated first, so that running out of memory cannot lose a connection.
template <class Open>
st_netfd_t make_handle(Open open) {
  std::unique_ptr<_st_netfd> handle(allocate<_st_netfd>());
  if (!handle) return nullptr;
  auto opened = open();
  if (to_c(opened) != 0) return nullptr;
  handle->socket = StSocket(std::move(*opened));
  return handle.release();
}

using Transfer = Status (File::*)(std::span<iovec>&, Timeout, Site);

int transfer_vector(Transfer transfer, st_netfd_t fd, iovec** buffers, int* count,
                    st_utime_t timeout, Site site) {
  if (*count < 0) return fail(EINVAL);
  std::span rest(*buffers, *count);
  const Status moved = (fd->socket.*transfer)(rest, from_microseconds(timeout), site);
  *buffers = rest.data();
  *count = static_cast<int>(rest.size());
  return to_c(moved);
}

int transfer_bytes(Transfer transfer, st_netfd_t fd, const void* bytes, size_t* rest,
                   st_utime_t timeout, Site site) {
  iovec whole = {const_cast<void*>(bytes), *rest};
  iovec* buffers = &whole;
  int count = 1;
  const int result = transfer_vector(transfer, fd, &buffers, &count, timeout, site);
  *rest = whole.iov_len;
  return result;
}

template <class Call>
int when_ready(st_netfd_t fd, short events, st_utime_t timeout, Site site, Call call) {
  return static_cast<int>(
      count_to_c(fd->socket.when_ready(events, from_microseconds(timeout), site, call)));
}

}  // namespace

st_netfd_t st_netfd_open(int osfd) {
  return make_handle([&] { return StSocket::open(osfd); });
}

st_netfd_t st_netfd_open_socket(int osfd) { return st_netfd_open(osfd); }

st_netfd_t st_open(const char* path, int flags, mode_t mode) {
  return make_handle([&]() -> Result<File> {
    const auto osfd = static_cast<int>(TEMP_FAILURE_RETRY(open(path, flags | O_NONBLOCK, mode)));
    if (osfd < 0) return Error{errno};
    Result<File> file = StSocket::open(osfd);
    if (!file) close(osfd);
    return file;
  });
}

void st_netfd_free(st_netfd_t fd) {
  st_netfd_setspecific(fd, nullptr, nullptr);
  fd->socket.release();
  delete fd;
}

int st_netfd_close(st_netfd_t fd) {
  if (has_waiters(fd->socket.fd())) return fail(EBUSY);
  st_netfd_setspecific(fd, nullptr, nullptr);
  const Status closed = fd->socket.close();
  delete fd;
  return to_c(closed);
}

int st_netfd_fileno(st_netfd_t fd) { return fd->socket.fd(); }

void st_netfd_setspecific(st_netfd_t fd, void* value, void (*destructor)(void*)) {
  if (fd->specific && fd->specific != value && fd->destructor) fd->destructor(fd->specific);
  fd->specific = value;
  fd->destructor = destructor;
}

void* st_netfd_getspecific(st_netfd_t fd) { return fd->specific; }
int st_netfd_serialize_accept(st_netfd_t /*fd*/) { return 0; }

int st_netfd_poll(st_netfd_t fd, int events, st_utime_t timeout) {
  const Status ready = fd->socket.wait_until_ready(static_cast<short>(events),
                                                   from_microseconds(timeout), WEFT_CALLER);
  if (ready) fd->socket.renew_flag();
  return to_c(ready);
}

int st_poll(pollfd* fds, int count, st_utime_t timeout) {
  if (count < 0) return fail(EINVAL);
  return static_cast<int>(
      count_to_c(weft::poll(std::span(fds, count), from_microseconds(timeout), WEFT_CALLER)));
}

st_netfd_t st_accept(st_netfd_t fd, sockaddr* peer, int* size, st_utime_t timeout) {
  return make_handle([&, site = WEFT_CALLER] {
    return fd->socket.accept(peer, reinterpret_cast<socklen_t*>(size), 0,
                             from_microseconds(timeout), site);
  });
}

int st_connect(st_netfd_t fd, const sockaddr* peer, int size, st_utime_t timeout) {
  return to_c(fd->socket.connect_to(peer, size, from_microseconds(timeout), WEFT_CALLER));
}

ssize_t st_read(st_netfd_t fd, void* buffer, size_t size, st_utime_t timeout) {
  return count_to_c(fd->socket.read(std::span(static_cast<char*>(buffer), size),
                                    from_microseconds(timeout), WEFT_CALLER));
}

ssize_t st_read_fully(st_netfd_t fd, void* buffer, size_t size, st_utime_t timeout) {
  return count_to_c(fd->socket.read_fully({static_cast<char*>(buffer), size},
                                          from_microseconds(timeout), WEFT_CALLER));
}

int st_read_resid(st_netfd_t fd, void* buffer, size_t* rest, st_utime_t timeout) {
  return transfer_bytes(&File::read_all, fd, buffer, rest, timeout, WEFT_CALLER);
}

ssize_t st_readv(st_netfd_t fd, const iovec* buffers, int count, st_utime_t timeout) {
  if (count < 0) return fail(EINVAL);
  return count_to_c(
      fd->socket.read(std::span(buffers, count), from_microseconds(timeout), WEFT_CALLER));
}

int st_readv_resid(st_netfd_t fd, iovec** buffers, int* count, st_utime_t timeout) {
  return transfer_vector(&File::read_all, fd, buffers, count, timeout, WEFT_CALLER);
}

ssize_t st_write(st_netfd_t fd, const void* bytes, size_t size, st_utime_t timeout) {
  const Status sent = fd->socket.write({static_cast<const char*>(bytes), size},
                                       from_microseconds(timeout), WEFT_CALLER);
  return sent ? static_cast<ssize_t>(size) : to_c(sent);
}

int st_write_resid(st_netfd_t fd, const void* bytes, size_t* rest, st_utime_t timeout) {
  if (*rest == 0) return to_c(fd->socket.write({}, from_microseconds(timeout), WEFT_CALLER));
  return transfer_bytes(&File::write_all, fd, bytes, rest, timeout, WEFT_CALLER);
}

ssize_t st_writev(st_netfd_t fd, const iovec* buffers, int count, st_utime_t timeout) {
  if (count < 0) return fail(EINVAL);
  // The caller's array is const, so progress is kept in a copy: on the stack if it is short.
  std::array<iovec, 16> few{};
  std::vector<iovec> many;
  if (count > std::ssize(few) && !allocating([&] { many.resize(count); })) return fail(ENOMEM);
  iovec* copy = many.empty() ? few.data() : many.data();
  std::copy_n(buffers, count, copy);
  size_t total = 0;
  for (const iovec& buffer : std::span(buffers, count)) total += buffer.iov_len;
  if (transfer_vector(&File::write_all, fd, &copy, &count, timeout, WEFT_CALLER) != 0) return -1;
  return static_cast<ssize_t>(total);
}

int st_writev_resid(st_netfd_t fd, iovec** buffers, int* count, st_utime_t timeout) {
  return transfer_vector(&File::write_all, fd, buffers, count, timeout, WEFT_CALLER);
}

int st_recvfrom(st_netfd_t fd, void* buffer, int size, sockaddr* sender, int* sender_size,
                st_utime_t timeout) {
  if (size < 0) return fail(EINVAL);
  const auto attempt = [&] {
    return recvfrom(fd->socket.fd(), buffer, size, 0, sender,
                    reinterpret_cast<socklen_t*>(sender_size));
  };
  return static_cast<int>(
      count_to_c(fd->socket.in_turn(from_microseconds(timeout), WEFT_CALLER, attempt)));
}

int st_sendto(st_netfd_t fd, const void* bytes, int size, const sockaddr* receiver,
              int receiver_size, st_utime_t timeout) {
  if (size < 0) return fail(EINVAL);
  return when_ready(fd, POLLOUT, timeout, WEFT_CALLER, [&] {
    return sendto(fd->socket.fd(), bytes, size, 0, receiver, receiver_size);
  });
}

int st_recvmsg(st_netfd_t fd, msghdr* message, int flags, st_utime_t timeout) {
  return when_ready(fd, POLLIN, timeout, WEFT_CALLER,
                    [&] { return recvmsg(fd->socket.fd(), message, flags); });
}

int st_sendmsg(st_netfd_t fd, const msghdr* message, int flags, st_utime_t timeout) {
  return when_ready(fd, POLLOUT, timeout, WEFT_CALLER,
                    [&] { return sendmsg(fd->socket.fd(), message, flags); });
}
