#include <netinet/tcp.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>

#include "architectures.hpp"
#include "common/command.hpp"
#include "common/log.hpp"
#include "common/watchdog.hpp"

namespace {

// With SO_REUSEPORT several sockets listen on one port, and Linux deals connections out among them.
// On one shared listener, whichever process woke first would take a whole burst.
int open_listener(weft::Address& address) {
  const int on = 1;
  socklen_t size = address.size();
  const int fd = socket(address.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEPORT, &on, sizeof on) != 0 ||
      setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) != 0 ||
      bind(fd, &address.any, size) != 0 || listen(fd, SOMAXCONN) != 0 ||
      getsockname(fd, &address.any, &size) != 0) {
    const weft::Error error{errno};
    require(error, "cannot listen on " + address.text());
  }
  return fd;
}

void prepare_to_serve() {
  std::signal(SIGPIPE, SIG_IGN);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  rlimit descriptors{};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  descriptors.rlim_cur = descriptors.rlim_max;
  setrlimit(RLIMIT_NOFILE, &descriptors);
}

}  // namespace

const Architecture& find_architecture(std::string_view name) {
  std::string names;
  for (const Architecture& architecture : architectures) {
    if (architecture.name == name) return architecture;
    names.append(" ").append(architecture.name);
  }
  throw std::runtime_error(quote(name) + " is not an architecture. There are:" + names);
}

Running::Running(const Architecture& architecture, weft::Address address, int cores, Terms terms)
    : address_(address) {
  for (int copies = architecture.uses_one_core ? cores : 1; copies > 0; --copies) {
    const int listener = open_listener(address_);
    const pid_t child = fork_child([&] {
      prepare_to_serve();
      architecture.serve(listener, terms);
      return 0;
    });
    if (child < 0) require(weft::Error{errno}, "cannot fork");
    children_.push_back(child);
    close(listener);
  }
}

Running::~Running() {
  for (const pid_t child : children_) kill(child, SIGTERM);
  for (const pid_t child : children_) waitpid(child, nullptr, 0);
}
