/// @file
/// Sockets.
///
///     weft::Socket listener = weft::Socket::listen(weft::Address::loopback(7000)).value();
///     while (auto client = listener.accept()) client->write("hello\n");
#pragma once

#include <weft/io/address.hpp>
#include <weft/io/file.hpp>

namespace weft {

/// A File that can also listen, connect and carry datagrams.
class Socket : public File {
 public:
  Socket() = default;
  explicit Socket(File file) : File(std::move(file)) {}

  /// A TCP socket to call accept on.
  static Result<Socket> listen(const Address& address, int backlog = SOMAXCONN);
  /// A TCP connection.
  static Result<Socket> connect(const Address& peer, Timeout timeout = forever, Site site = here());
  /// A UDP socket, bound to `address`.
  static Result<Socket> udp(const Address& address);

  /// Waits for the next connection.
  Result<Socket> accept(Timeout timeout = forever, Site site = here()) {
    return accept(nullptr, nullptr, SOCK_CLOEXEC, timeout, site);
  }

  /// One datagram, and where it came from.
  Result<std::size_t> receive_from(std::span<char> buffer, Address& sender,
                                   Timeout timeout = forever, Site site = here());
  Status send_to(std::string_view bytes, const Address& receiver, Timeout timeout = forever,
                 Site site = here());

  [[nodiscard]] Address local_address() const;
  [[nodiscard]] Result<Address> peer_address() const;

  /// accept4(2) and connect(2), for any address family.
  Result<Socket> accept(sockaddr* peer, socklen_t* size, int flags, Timeout timeout, Site site);
  Status connect_to(const sockaddr* peer, socklen_t size, Timeout timeout, Site site);

 private:
  Socket(int fd, Kind kind) : File(fd, kind) {}
  static Result<Socket> open(const Address& address, int type);
};

/// connect(2) through the retry loop. `attempt` makes the system call, without blocking.
template <class Call>
Status retry_connect(Readiness readiness, Timeout timeout, Site site, Call attempt) {
  bool started = false;
  bool queue_full = false;
  // Asking again is how Linux reports progress: EALREADY until it has succeeded or failed.
  const Result<std::size_t> done = retry(readiness, timeout, site, [&] {
    if (attempt() == 0 || (started && errno == EISCONN)) return 0;
    queue_full = errno == EAGAIN;  // a Unix socket's; no event will say when there is room
    if (queue_full) return 0;
    started = true;
    if (errno == EINPROGRESS || errno == EALREADY) errno = EAGAIN;
    return -1;
  });
  return queue_full ? Error{EAGAIN} : done.error();
}

}  // namespace weft
