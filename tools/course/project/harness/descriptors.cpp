#include <descriptors.hpp>

#include <fcntl.h>
#include <sys/syscall.h>

#include <cstring>

namespace check {
namespace {

char scrap[1 << 16];

void require(bool succeeded, const char* call) {
  expect(succeeded, "the check's own %s failed: %s", call, std::strerror(errno));
}

Channel channel_of(int near, int far) {
  fcntl(far, F_SETFL, O_NONBLOCK);
  return {adopt(near), near, far};
}

Channel pipe_channel(int near_end) {
  int ends[2];
  require(pipe(ends) == 0, "pipe");
  return channel_of(ends[near_end], ends[1 - near_end]);
}

}  // namespace

void expect_nonblocking(int number, const char* maker) {
  const int flags = fcntl(number, F_GETFL);
  expect(flags >= 0, "%s gave descriptor %d, which is not open", maker, number);
  expect(flags & O_NONBLOCK, "%s left its descriptor blocking, so one read could stop every thread",
         maker);
}

st_netfd_t adopt(int number) {
  st_netfd_t fd = st_netfd_open(number);
  expect(fd != nullptr, "st_netfd_open(%d) returned NULL: %s", number, std::strerror(errno));
  expect_nonblocking(number, "st_netfd_open");
  return fd;
}

Channel socket_channel() {
  int ends[2];
  require(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0, "socketpair");
  const int room = 32 * 1024;  // whatever the machine's default
  setsockopt(ends[0], SOL_SOCKET, SO_SNDBUF, &room, sizeof room);
  return channel_of(ends[0], ends[1]);
}

Channel pipe_to_read() { return pipe_channel(0); }
Channel pipe_to_write() { return pipe_channel(1); }

void send_byte(int number) { require(write(number, "x", 1) == 1, "write"); }

void fill(int number) {
  while (write(number, scrap, sizeof scrap) > 0) continue;
}

long drain(int number) {
  long total = 0;
  for (long count = 0; (count = read(number, scrap, sizeof scrap)) > 0;) total += count;
  return total;
}

Call& begin_poll(const Channel& channel, int events, st_utime_t timeout) {
  return begin([=] { return st_netfd_poll(channel.fd, events, timeout); });
}

Call& begin_read(const Channel& channel, st_utime_t timeout) {
  return begin([=] { return st_read(channel.fd, scrap, sizeof scrap, timeout); });
}

Port::Port() : number(socket(AF_INET, SOCK_STREAM, 0)) {
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  auto* name = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  require(bind(number, name, size) == 0 && getsockname(number, name, &size) == 0, "bind");
}

int Port::connect(st_netfd_t& client, st_utime_t timeout) const {
  if (timeout == no_timeout) simulation::allow_for_tcp();
  client = adopt(socket(AF_INET, SOCK_STREAM, 0));
  return st_connect(client, reinterpret_cast<const sockaddr*>(&address), sizeof address, timeout);
}

void Port::listen_and_be_full() const {
  require(listen(number, 0) == 0, "listen");
  const int client = socket(AF_INET, SOCK_STREAM, 0);
  require(::connect(client, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0,
          "connect");
  pollfd queued = {number, POLLIN, 0};
  require(syscall(SYS_ppoll, &queued, 1L, nullptr, nullptr, 0L) == 1, "ppoll");  // in real time
}

}  // namespace check
