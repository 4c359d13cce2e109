// The State Threads architecture: the code of a thread for each connection, on the system calls of
// an event loop. Each process runs one scheduler, and so uses one core.
#include <st.h>

#include "architectures.hpp"
#include "common/command.hpp"

namespace {

Terms terms_of_process;

constexpr st_utime_t microseconds(std::chrono::microseconds length) { return length.count(); }

void* converse(void* argument) {
  const auto client = static_cast<st_netfd_t>(argument);
  const st_utime_t patience = microseconds(terms_of_process.patience);
  Conversation conversation(terms_of_process);
  char buffer[read_size];
  while (!conversation.is_over()) {
    const ssize_t got = st_read(client, buffer, sizeof buffer, patience);
    if (got <= 0) break;
    const std::string replies = conversation.reply_to({buffer, static_cast<std::size_t>(got)});
    if (st_write(client, replies.data(), replies.size(), patience) < 0) break;
  }
  st_netfd_close(client);
  return nullptr;
}

}  // namespace

void serve_with_state_threads(int listener, Terms terms) {
  terms_of_process = terms;
  st_netfd_t door = st_init() == 0 ? st_netfd_open_socket(listener) : nullptr;
  if (!door) require(weft::Error{errno}, "cannot start State Threads");
  for (;;) {
    st_netfd_t client = st_accept(door, nullptr, nullptr, ST_UTIME_NO_TIMEOUT);
    if (client && st_thread_create(converse, client, 0, 0)) continue;
    if (client) st_netfd_close(client);
    st_usleep(microseconds(accept_pause));
  }
}
