/// @file
/// Sockets.
///
///     weft::Socket listener = weft::Socket::listen(weft::Address::loopback(7000)).value();
///     if (auto client = listener.accept()) client->write("hello\n");
#pragma once

#include <weft/io/file.hpp>
#include <weft/net/address.hpp>
#include <weft/net/connect.hpp>

namespace weft {

/// A File that can also listen, connect and carry datagrams.
class Socket : public File {
 public:
  Socket() = default;
  explicit Socket(File file) : File(std::move(file)) {}

  /// A TCP socket to call accept on. Fails as socket(2), bind(2) and listen(2) do.
  static Result<Socket> listen(const Address& address, int backlog = SOMAXCONN);
  /// A TCP connection. ETIME, EINTR, or as socket(2) and connect(2).
  static Result<Socket> connect(const Address& peer, Timeout timeout = forever, Site site = here());
  /// A UDP socket, bound to `address`. Fails as socket(2) and bind(2) do.
  static Result<Socket> udp(const Address& address);

  /// Waits for the next connection, and returns it. ETIME, EINTR, or as accept(2). After EMFILE it
  /// is still queued: pause, and accept again.
  Result<Socket> accept(Timeout timeout = forever, Site site = here()) {
    return accept(nullptr, nullptr, SOCK_CLOEXEC, timeout, site);
  }

  /// Reads one datagram, sets `sender`, and returns the size. ETIME, EINTR, or as recvfrom(2).
  Result<std::size_t> receive_from(std::span<char> buffer, Address& sender,
                                   Timeout timeout = forever, Site site = here());
  /// Sends one datagram. ETIME, EINTR, or as sendto(2).
  Status send_to(std::string_view bytes, const Address& receiver, Timeout timeout = forever,
                 Site site = here());

  /// Where this end is bound. It tells which port the system chose.
  [[nodiscard]] Address local_address() const;
  /// Where the other end is. ENOTCONN if there is none.
  [[nodiscard]] Result<Address> peer_address() const;

  /// accept4(2), for any address family. Also ETIME and EINTR.
  Result<Socket> accept(sockaddr* peer, socklen_t* size, int flags, Timeout timeout, Site site);
  /// connect(2), for any address family. Also ETIME and EINTR.
  Status connect_to(const sockaddr* peer, socklen_t size, Timeout timeout, Site site);

  /// when_ready, for a call that takes one whole thing, such as a connection or a datagram, and for
  /// which a pool of threads may be waiting.
  template <class Call>
  Result<std::size_t> in_turn(Timeout timeout, Site site, Call call) {
    const AtEnd pass([fd = fd_] { pass_turn(fd); });
    return when_ready(POLLIN, timeout, site, call, Manner::in_turn);
  }

 private:
  Socket(int fd, Kind kind) : File(fd, kind) {}
  static Result<Socket> open(const Address& address, int type);
};

}  // namespace weft
