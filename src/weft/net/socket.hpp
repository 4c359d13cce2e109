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

  /// A TCP socket to call accept on.
  static Result<Socket> listen(const Address& address, int backlog = SOMAXCONN);
  /// A TCP connection.
  static Result<Socket> connect(const Address& peer, Timeout timeout = forever, Site site = here());
  /// A UDP socket, bound to `address`.
  static Result<Socket> udp(const Address& address);

  /// Waits for the next connection. After EMFILE it is still queued: pause, and accept again.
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
