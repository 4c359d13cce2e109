// The echo server with a thread for each client.
#include <string>
#include <utility>

#include <weft/task/launch.hpp>

#include "servers.hpp"

void echo(weft::Socket& client, weft::Timeout patience) {
  char buffer[4096];
  for (;;) {
    const weft::Result<std::size_t> got = client.read(buffer, patience);
    if (!got || *got == 0) return;
    if (!client.write({buffer, *got}, patience)) return;
  }
}

void serve_with_threads(weft::Socket& listener, std::chrono::milliseconds patience) {
  for (int count = 0;;) {
    weft::Result<weft::Socket> accepted = listener.accept();
    if (accepted) {
      weft::launch("echo " + std::to_string(++count),
                   [client = std::move(*accepted), patience]() mutable { echo(client, patience); });
    } else if (accepted.interrupted() || !weft::sleep_for(accept_pause)) {
      return;  // told to stop, in accept or in the pause after one that failed
    }
  }
}
