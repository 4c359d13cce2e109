// The echo server as an event loop: one stack for all clients, and a callback for each event.
// It waits in weft::poll, not poll(2), only so that main.cpp's clients can share its process.
#include <sys/socket.h>

#include <algorithm>
#include <vector>

#include <weft/net/poll.hpp>

#include "servers.hpp"

namespace {

// All that `echo` in threads.cpp keeps in its locals, and in how far it has got.
struct Connection {
  weft::Socket socket;
  weft::Clock::time_point last_heard;
  void (*callback)(Connection&) = nullptr;  // what to do next; null when finished
  short events = 0;                         // and what must happen first
  char buffer[4096] = {};
  std::size_t filled = 0;
  std::size_t sent = 0;
};

void on_readable(Connection& connection);

void on_writable(Connection& connection) {
  const ssize_t count = send(connection.socket.fd(), connection.buffer + connection.sent,
                             connection.filled - connection.sent, MSG_NOSIGNAL);
  if (count < 0) {
    if (errno != EAGAIN) connection.callback = nullptr;
    return;
  }
  connection.sent += count;
  if (connection.sent < connection.filled) return;
  connection.callback = on_readable;
  connection.events = POLLIN;
}

void on_readable(Connection& connection) {
  const ssize_t count =
      recv(connection.socket.fd(), connection.buffer, sizeof connection.buffer, 0);
  if (count <= 0) {
    if (count == 0 || errno != EAGAIN) connection.callback = nullptr;
    return;
  }
  connection.filled = count;
  connection.sent = 0;
  connection.callback = on_writable;
  connection.events = POLLOUT;
}

// False if accept has failed, and should be left alone for a while.
bool on_new_client(weft::Socket& listener, std::vector<Connection>& connections) {
  const int fd = accept4(listener.fd(), nullptr, nullptr, SOCK_CLOEXEC);
  if (fd < 0) return errno == EAGAIN;
  connections.push_back(
      {weft::Socket(weft::File::adopt(fd).value()), weft::Clock::now(), on_readable, POLLIN});
  return true;
}

}  // namespace

void serve_with_callbacks(weft::Socket& listener, std::chrono::milliseconds patience) {
  std::vector<Connection> connections;
  weft::Clock::time_point pause_ends = weft::Clock::now();
  for (;;) {
    std::vector<pollfd> fds;
    const bool paused = weft::Clock::now() < pause_ends;
    weft::Clock::time_point deadline = paused ? pause_ends : weft::Clock::now() + patience;
    for (const Connection& each : connections) {
      fds.push_back({each.socket.fd(), each.events, 0});
      deadline = std::min(deadline, each.last_heard + patience);
    }
    fds.push_back({paused ? -1 : listener.fd(), POLLIN, 0});  // poll skips a negative descriptor
    if (!weft::poll(fds, deadline - weft::Clock::now())) return;

    for (std::size_t i = 0; i < connections.size(); ++i) {
      Connection& each = connections[i];
      if (fds[i].revents != 0) {
        each.last_heard = weft::Clock::now();
        each.callback(each);
      } else if (weft::Clock::now() >= each.last_heard + patience) {
        each.callback = nullptr;
      }
    }
    std::erase_if(connections, [](const Connection& each) { return !each.callback; });
    if (fds.back().revents != 0 && !on_new_client(listener, connections)) {
      pause_ends = weft::Clock::now() + accept_pause;
    }
  }
}
