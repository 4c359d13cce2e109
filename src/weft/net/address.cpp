#include <weft/net/address.hpp>

namespace weft {

Address Address::loopback(std::uint16_t port) { return *parse("127.0.0.1", port); }

Result<Address> Address::parse(const std::string& host, std::uint16_t port) {
  Address address;
  if (inet_pton(AF_INET, host.c_str(), &address.v4.sin_addr) == 1) {
    address.any.sa_family = AF_INET;
  } else if (inet_pton(AF_INET6, host.c_str(), &address.v6.sin6_addr) == 1) {
    address.any.sa_family = AF_INET6;
  } else {
    return Error{EINVAL};
  }
  address.v4.sin_port = htons(port);  // the port is in the same place in both kinds
  return address;
}

}  // namespace weft
