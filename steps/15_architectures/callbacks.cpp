// The event-driven architecture: one loop, one stack. Nothing may wait, so whatever a connection
// must remember lives in an object, and each function runs when epoll says that it can.
#include <fcntl.h>
#include <sys/epoll.h>
#include <unistd.h>

#include <unordered_map>

#include "architectures.hpp"
#include "common/command.hpp"

namespace {

struct Connection {
  Conversation conversation;
  std::string unsent{};
  bool waits_to_write = false;
};

class EventLoop {
 public:
  EventLoop(int listener, Terms terms) : listener_(listener), terms_(terms) {
    if (epoll_ < 0 || fcntl(listener, F_SETFL, O_NONBLOCK) != 0 ||
        !watch(EPOLL_CTL_ADD, listener, EPOLLIN)) {
      require(weft::Error{errno}, "cannot start the event loop");
    }
  }

  void take_turn() {
    epoll_event events[1024];
    const int count = epoll_wait(epoll_, events, std::size(events), accept_pause.count());
    for (int index = 0; index < count; ++index) on_event(events[index].data.fd);
    if (std::chrono::steady_clock::now() >= next_tick_) on_tick();
  }

 private:
  void on_event(int fd) {
    if (fd == listener_) return on_clients_waiting();
    Connection& connection = connections_.at(fd);
    if (connection.waits_to_write ? on_writable(fd, connection) : on_readable(fd, connection))
      return;
    close(fd);
    connections_.erase(fd);
  }

  void on_clients_waiting() {
    for (int fd = -1; (fd = accept4(listener_, nullptr, nullptr, SOCK_NONBLOCK)) >= 0;) {
      if (watch(EPOLL_CTL_ADD, fd, EPOLLIN)) {
        connections_.emplace(fd, Connection{Conversation(terms_)});
      } else {
        close(fd);
      }
    }
    if (errno != EAGAIN) watch(EPOLL_CTL_MOD, listener_, 0);  // until the next tick, or we spin
  }

  // These two return false when the connection should be closed.
  bool on_readable(int fd, Connection& connection) {
    char buffer[read_size];
    const ssize_t got = recv(fd, buffer, sizeof buffer, 0);
    if (got <= 0) return got < 0 && errno == EAGAIN;
    connection.unsent = connection.conversation.reply_to({buffer, static_cast<std::size_t>(got)});
    return on_writable(fd, connection);
  }

  bool on_writable(int fd, Connection& connection) {
    const ssize_t sent = send(fd, connection.unsent.data(), connection.unsent.size(), 0);
    if (sent < 0 && errno != EAGAIN) return false;
    if (sent > 0) connection.unsent = connection.unsent.substr(sent);
    const bool more = !connection.unsent.empty();
    if (more != std::exchange(connection.waits_to_write, more)) {
      watch(EPOLL_CTL_MOD, fd, more ? EPOLLOUT : EPOLLIN);
    }
    return more || !connection.conversation.is_over();
  }

  // No call waits here, so no call can time out: somebody has to go round and look.
  void on_tick() {
    std::erase_if(connections_, [](const auto& entry) {
      const bool late = entry.second.conversation.is_late();
      if (late) close(entry.first);
      return late;
    });
    watch(EPOLL_CTL_MOD, listener_, EPOLLIN);
    next_tick_ = std::chrono::steady_clock::now() + std::chrono::milliseconds(500);
  }

  bool watch(int operation, int fd, std::uint32_t events) const {
    epoll_event event = {.events = events, .data = {.fd = fd}};
    return epoll_ctl(epoll_, operation, fd, &event) == 0;
  }

  const int listener_;
  const Terms terms_;
  const int epoll_ = epoll_create1(EPOLL_CLOEXEC);
  std::unordered_map<int, Connection> connections_;
  std::chrono::steady_clock::time_point next_tick_;
};

}  // namespace

void serve_with_callbacks(int listener, Terms terms) {
  EventLoop loop(listener, terms);
  for (;;) loop.take_turn();
}
