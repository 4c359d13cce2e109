#include "proxy/relay.hpp"

#include <netinet/tcp.h>
#include <sys/ioctl.h>

#include "common/log.hpp"

namespace {

// The client, or the server.
struct Side {
  // It has failed, and all that it said before that has been passed on.
  [[nodiscard]] bool gone() const { return finished && error != 0; }

  // Bytes written to it that it has not taken yet, and still could.
  [[nodiscard]] int backlog() const {
    int bytes = 0;
    if (socket.peer_address()) ioctl(socket.fd(), TIOCOUTQ, &bytes);
    return bytes;
  }

  weft::Socket& socket;
  bool finished = false;  // it will send no more
  int error = 0;          // EPIPE if it has only stopped listening
};

// Two threads, one for each direction, so that neither waits for the other.
class Tunnel {
 public:
  Tunnel(weft::Socket& client, weft::Socket& server, Milliseconds patience)
      : client_{client}, server_{server}, patience_(patience), silence_(patience) {}

  // True if both directions came to a proper end.
  bool run() {
    auto up = weft::try_spawn({.name = "proxy up"}, [&] { copy(client_, server_); });
    auto down = weft::try_spawn({.name = "proxy down"}, [&] { copy(server_, client_); });
    const auto failed = [this] { return client_.gone() || server_.gone(); };
    const auto over = [&] { return failed() || (client_.finished && server_.finished); };
    const bool ended = up && down && wait_until(over, patience_ / 4);
    // The reset that follows a failure would throw away last words that are still on their way.
    if (ended && failed()) wait_until([this] { return backlog() == 0; }, Milliseconds(10));
    if (up) up->interrupt();
    if (down) down->interrupt();
    return ended && !failed();  // the two Tasks join their threads here
  }

 private:
  // While `to` is full this thread is parked in write and reads no more, so TCP slows the sender.
  void copy(Side& from, Side& to) {
    char buffer[16 << 10];
    weft::Result<std::size_t> got = 0;
    while ((got = from.socket.read(buffer)) && *got > 0) {
      if (weft::this_thread().interrupted) return;  // a read that has bytes does not say so
      if (to.error != 0) continue;  // `from` may not read its answer until it has sent everything
      const weft::Status sent = to.socket.write({buffer, *got});
      if (sent.interrupted()) return;
      if (!sent) fail(to, sent.error());
      silence_ = Deadline(patience_);
    }
    if (!got) fail(from, got.error());
    // `from` has finished sending, but may still be waiting for an answer: close one half only.
    const bool proper_end = from.error == 0 || from.error == EPIPE;
    if (proper_end && shutdown(to.socket.fd(), SHUT_WR) != 0) fail(to, {EPIPE});
    from.finished = true;
    changed_.signal();
  }

  // Linux reports a reset once, to a read or to a write. After that it looks like a proper end.
  void fail(Side& side, weft::Error error) {
    if (side.error == 0 || side.error == EPIPE) side.error = error.code;
    changed_.signal();
  }

  // False after too long a silence, or an interrupt. A slow reader may take a minute to make room
  // for one write, and no event tells of its progress. So this looks at every `step`.
  template <class Test>
  bool wait_until(Test done, weft::Timeout step) {
    for (int before = 0;;) {
      const weft::Status woken = changed_.wait(done, step);
      if (!woken.timed_out()) return bool(woken);
      const int now = backlog();
      if (std::exchange(before, now) != now) silence_ = Deadline(patience_);
      if (silence_.passed()) return false;
    }
  }

  [[nodiscard]] int backlog() const { return client_.backlog() + server_.backlog(); }

  Side client_, server_;
  const Milliseconds patience_;
  Deadline silence_;
  weft::Condition changed_;
};

// After an ordinary close, the peer would take half a download for the whole.
void reset(weft::Socket& socket) {
  const linger at_once = {.l_onoff = 1, .l_linger = 0};
  setsockopt(socket.fd(), SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
  socket.close();
}

}  // namespace

void relay(Client& client, const weft::Address& upstream, Milliseconds patience) {
  weft::Result<weft::Socket> server = weft::Socket::connect(upstream, patience);
  if (!server) {
    log_error("cannot connect to " + upstream.text() + ": " + server.error().message());
    return reset(client.socket);
  }
  const int on = 1;  // the sender has already decided how to group its bytes
  setsockopt(server->fd(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  if (Tunnel(client.socket, *server, patience).run()) return;
  reset(client.socket);
  reset(*server);
}
