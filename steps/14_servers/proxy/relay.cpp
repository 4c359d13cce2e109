#include "proxy/relay.hpp"

#include <netinet/tcp.h>

#include "common/log.hpp"

namespace {

// Two threads, one for each direction, so that neither waits for the other.
class Tunnel {
 public:
  explicit Tunnel(Milliseconds patience) : patience_(patience), silence_(patience) {}

  // True if both directions came to a proper end.
  bool run(weft::Socket& client, weft::Socket& server) {
    auto up = weft::try_spawn({.name = "proxy up"}, [&] { finish(copy(client, server)); });
    auto down = weft::try_spawn({.name = "proxy down"}, [&] { finish(copy(server, client)); });
    const auto over = [this] { return failed_ || open_directions_ == 0; };
    while (up && down && changed_.wait(over, silence_.left()).timed_out() && !silence_.passed()) {
    }
    const bool complete = !failed_ && open_directions_ == 0;
    if (up) up->interrupt();
    if (down) down->interrupt();
    return complete;  // the two Tasks join their threads here
  }

 private:
  // While `to` is full this thread is parked in write and reads no more, so TCP slows the sender.
  weft::Status copy(weft::Socket& from, weft::Socket& to) {
    char buffer[16 << 10];
    for (;;) {
      const weft::Result<std::size_t> got = from.read(buffer);
      if (!got) return got.error();
      if (*got == 0) break;
      if (const weft::Status sent = to.write({buffer, *got}); !sent) return sent;
      silence_ = Deadline(patience_);
      if (const weft::Status rested = let_others_run(); !rested) return rested;
    }
    // `from` has finished sending, but may still be waiting for an answer: close one half only.
    return shutdown(to.fd(), SHUT_WR) == 0 ? weft::Status{} : weft::Error{errno};
  }

  void finish(weft::Status status) {
    failed_ |= !status;
    --open_directions_;
    changed_.signal();
  }

  const Milliseconds patience_;
  Deadline silence_;
  int open_directions_ = 2;
  bool failed_ = false;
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
  if (Tunnel(patience).run(client.socket, *server)) return;
  reset(client.socket);
  reset(*server);
}
