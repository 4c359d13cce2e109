// Pipes and sockets for the checks. All but TCP's become ready before the call that causes it ends.
#pragma once

#include <netinet/in.h>

#include <waiting.hpp>

namespace check {

/// st_netfd_open, which must succeed and make the descriptor non-blocking.
st_netfd_t adopt(int number);

/// Fails if a call on this descriptor could stop every thread.
void expect_nonblocking(int number, const char* maker);

/// Two ends of a connection. The kernel is given one, and the check plays the world at the other.
struct Channel {
  st_netfd_t fd;
  int number, far;
};
Channel socket_channel();
Channel pipe_to_read();
Channel pipe_to_write();

/// With plain system calls: writes one byte; writes until no more fits; reads all there is.
void send_byte(int number);
void fill(int number);
long drain(int number);

/// A thread that is in st_netfd_poll, or in st_read.
Call& begin_poll(const Channel& channel, int events, st_utime_t timeout = no_timeout);
Call& begin_read(const Channel& channel, st_utime_t timeout = no_timeout);

/// A TCP socket that has a free port of 127.0.0.1, and does not listen yet.
struct Port {
  Port();
  /// The result of st_connect to here, from `client`, which is made for it.
  int connect(st_netfd_t& client, st_utime_t timeout = no_timeout) const;
  /// Fills its backlog, so that Linux ignores further clients.
  void listen_and_be_full() const;
  int number;
  sockaddr_in address = {};
};

}  // namespace check
