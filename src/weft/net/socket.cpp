#include <weft/net/socket.hpp>

namespace weft {
namespace {

// accept(2) passes on these errors of the connection; nothing is wrong with the listener.
bool died_in_queue(int error) {
  return error == ECONNABORTED || error == EPROTO || error == ENOPROTOOPT || error == ENETDOWN ||
         error == ENETUNREACH || error == ENONET || error == EHOSTDOWN || error == EHOSTUNREACH;
}

}  // namespace

Result<Socket> Socket::open(const Address& address, int type) {
  // Now, while descriptors are to be had: a server that has run out must still be able to wait.
  if (const Status started = start_poller(); !started) return started.error();
  const int fd = socket(address.any.sa_family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (fd < 0) return Error{errno};
  return Socket(fd, {.tcp = type == SOCK_STREAM, .ours = true, .clear_flag = true});
}

Result<Socket> Socket::listen(const Address& address, int backlog) {
  Result<Socket> socket = open(address, SOCK_STREAM);
  if (!socket) return socket;
  socket->kind_.clear_flag = false;  // forked workers count on O_NONBLOCK
  const int on = 1;  // or a restarted server would have to wait a minute for its own port
  setsockopt(socket->fd_, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  if (bind(socket->fd_, &address.any, address.size()) != 0) return Error{errno};
  if (::listen(socket->fd_, backlog) != 0) return Error{errno};
  return socket;
}

Result<Socket> Socket::udp(const Address& address) {
  Result<Socket> socket = open(address, SOCK_DGRAM);
  if (socket && bind(socket->fd_, &address.any, address.size()) != 0) return Error{errno};
  return socket;
}

Result<Socket> Socket::connect(const Address& peer, Timeout timeout, Site site) {
  Result<Socket> socket = open(peer, SOCK_STREAM);
  if (!socket) return socket;
  const Status connected = socket->connect_to(&peer.any, peer.size(), timeout, site);
  if (!connected) return connected.error();
  return socket;
}

Status Socket::connect_to(const sockaddr* peer, socklen_t size, Timeout timeout, Site site) {
  return retry_connect({fd_, POLLOUT, identity_}, timeout, site,
                       [&] { return ::connect(fd_, peer, size); });
}

Result<Socket> Socket::accept(sockaddr* peer, socklen_t* size, int flags, Timeout timeout,
                              Site site) {
  const Result<std::size_t> fd = in_turn(timeout, site, [&] {
    if (!kind_.ours && !is_ready(fd_, POLLIN)) return would_block();  // see borrow_flag
    const int accepted = accept4(fd_, peer, size, flags | SOCK_NONBLOCK);
    if (accepted < 0 && died_in_queue(errno)) errno = EINTR;  // others may be behind it
    return accepted;
  });
  if (!fd) return fd.error();
  return Socket(static_cast<int>(*fd), {.tcp = kind_.tcp, .ours = true, .clear_flag = true});
}

Result<std::size_t> Socket::receive_from(std::span<char> buffer, Address& sender, Timeout timeout,
                                         Site site) {
  socklen_t size = sizeof sender;
  return in_turn(timeout, site, [&] {
    return recvfrom(fd_, buffer.data(), buffer.size(), MSG_DONTWAIT, &sender.any, &size);
  });
}

Status Socket::send_to(std::string_view bytes, const Address& receiver, Timeout timeout,
                       Site site) {
  const auto attempt = [&] {
    constexpr int flags = MSG_DONTWAIT | MSG_NOSIGNAL;
    return sendto(fd_, bytes.data(), bytes.size(), flags, &receiver.any, receiver.size());
  };
  return when_ready(POLLOUT, timeout, site, attempt).error();
}

Address Socket::local_address() const {
  Address address;
  socklen_t size = sizeof address;
  getsockname(fd_, &address.any, &size);
  return address;
}

Result<Address> Socket::peer_address() const {
  Address address;
  socklen_t size = sizeof address;
  if (getpeername(fd_, &address.any, &size) != 0) return Error{errno};
  return address;
}

}  // namespace weft
