#include <weft/inspect/descriptors.hpp>

#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>

#include <weft/net/address.hpp>
#include <weft/sched/scheduler.hpp>

namespace weft {
namespace {

int socket_option(int fd, int option) {
  int value = 0;
  socklen_t size = sizeof value;
  getsockopt(fd, SOL_SOCKET, option, &value, &size);
  return value;
}

std::string describe_file(int fd) {
  struct stat status = {};
  if (fstat(fd, &status) != 0) return "";
  if (S_ISFIFO(status.st_mode)) return "pipe";
  if (isatty(fd)) return "terminal";
  char link[32], target[200] = "";  // a path, or such as anon_inode:[eventfd]
  std::snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
  if (readlink(link, target, sizeof target - 1) < 0) return "";
  const std::string_view text = target;
  return std::string(text.starts_with("anon_inode:[") ? text.substr(12, text.size() - 13) : text);
}

std::string describe_descriptor(int fd) {
  union {
    Address ip{};
    sockaddr_un local;
  } name;
  socklen_t size = sizeof name;
  // Most are connections, which take one system call.
  bool has_peer = getpeername(fd, &name.ip.any, &size) == 0;
  if (!has_peer && (errno == ENOTSOCK || getsockname(fd, &name.ip.any, &size) != 0)) {
    return describe_file(fd);
  }
  const bool listens = !has_peer && socket_option(fd, SO_ACCEPTCONN);
  const int family = name.ip.any.sa_family;
  if (family != AF_INET && family != AF_INET6) {
    std::string text = listens ? "listener" : family == AF_UNIX ? "unix socket" : "socket";
    const bool has_path = family == AF_UNIX && size > sizeof(sa_family_t) && *name.local.sun_path;
    const char* path = name.local.sun_path;
    return has_path ? text.append(" ").append(path, strnlen(path, sizeof name.local.sun_path))
                    : text;
  }
  // Unlike getpeername, this answers while the connection is still being made.
  has_peer = has_peer || getsockopt(fd, SOL_SOCKET, SO_PEERNAME, &name.ip.any, &size) == 0;
  if (has_peer) return "peer " + name.ip.text();
  const bool is_udp = socket_option(fd, SO_TYPE) == SOCK_DGRAM;
  return (listens ? "listener " : is_udp ? "udp " : "socket ") + name.ip.text();
}

// Whether this process has the other end too, beside it, as pipe() and socketpair() leave them.
bool has_both_ends(int fd, bool is_socket) {
  struct stat own = {}, other = {};
  if (fstat(fd, &own) != 0 || (is_socket && socket_option(fd, SO_PEERCRED) != getpid()))
    return false;
  for (const int step : {1, -1}) {
    if (fstat(fd + step, &other) == 0 && other.st_dev == own.st_dev &&
        other.st_ino == own.st_ino + (is_socket ? step : 0))
      return true;
  }
  return false;
}

// What tells the tools whether the other end is this process's: 1 if it is, or for a connection
// that may be, the local port.
std::uint64_t other_end(int fd, std::string_view text) {
  if (text == "pipe" || text == "unix socket") return has_both_ends(fd, text != "pipe");
  if (!text.starts_with("peer 127.") && !text.starts_with("peer [::1]")) return 0;
  Address local;
  socklen_t size = sizeof local;
  return getsockname(fd, &local.any, &size) == 0 ? local.port() : 0;
}

bool is_connecting(int fd, std::string_view text) {
  Address peer;
  socklen_t size = sizeof peer;
  return text.starts_with("peer ") && getpeername(fd, &peer.any, &size) != 0;
}

}  // namespace

void trace_descriptor(int fd, bool repeated) {
  const KeepErrno keep;
  std::string text;
  allocating([&] { text = describe_descriptor(fd); });
  const bool connects = repeated ? is_connecting(fd, text) : fd == trace::connecting;
  trace::label(scheduler.current->id, trace::Aspect::descriptor, repeated, fd,
               other_end(fd, text) + connects * trace::connecting_flag);
  trace::record_text(trace::Kind::text, scheduler.current->id, text);
}

}  // namespace weft
