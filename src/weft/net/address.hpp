/// @file
/// Where a socket is: an IPv4 or IPv6 address, and a port.
#pragma once

#include <arpa/inet.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <cstdint>
#include <string>

#include <weft/base/result.hpp>

namespace weft {

/// An IPv4 or IPv6 address, and a port.
struct Address {
  /// 127.0.0.1. To listen on port 0 is to let the system choose a free one.
  static Address loopback(std::uint16_t port = 0);
  /// From digits, as in "192.0.2.1" or "::1"; otherwise EINVAL. Looking up a name would block.
  static Result<Address> parse(const std::string& host, std::uint16_t port);

  /// The port, in the host's byte order.
  [[nodiscard]] std::uint16_t port() const { return ntohs(v4.sin_port); }
  /// "127.0.0.1:80" or "[::1]:80".
  [[nodiscard]] std::string text() const;
  /// How many bytes of `any` a system call should read.
  [[nodiscard]] socklen_t size() const { return any.sa_family == AF_INET ? sizeof v4 : sizeof v6; }

  union {
    sockaddr_in6 v6{};
    sockaddr_in v4;
    sockaddr any;
  };
};

// Here, since the inspectors use it in steps that do not link this layer.
inline std::string Address::text() const {
  char host[INET6_ADDRSTRLEN] = "";
  const std::string suffix = ":" + std::to_string(port());
  if (any.sa_family == AF_INET) return inet_ntop(AF_INET, &v4.sin_addr, host, sizeof host) + suffix;
  inet_ntop(AF_INET6, &v6.sin6_addr, host, sizeof host);
  return "[" + (host + ("]" + suffix));
}

}  // namespace weft
