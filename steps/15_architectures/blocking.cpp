// Two architectures in which the OS does all the waiting: a process, or a kernel thread, for each
// connection.
#include <pthread.h>

#include <csignal>
#include <memory>
#include <thread>

#include "architectures.hpp"
#include "common/watchdog.hpp"

namespace {

// A blocking write sends everything, unless it fails or runs out of time.
void converse_blocking(int client, Terms terms) {
  Conversation conversation(terms);
  char buffer[read_size];
  while (!conversation.is_over()) {
    const ssize_t got = read(client, buffer, sizeof buffer);
    if (got < 0 && errno == EINTR) continue;
    if (got <= 0) break;
    const std::string replies = conversation.reply_to({buffer, static_cast<std::size_t>(got)});
    if (write(client, replies.data(), replies.size()) != std::ssize(replies)) break;
  }
  close(client);
}

int accept_blocking(int listener, Terms terms) {
  int client = -1;
  while ((client = accept(listener, nullptr, nullptr)) < 0) {
    std::this_thread::sleep_for(accept_pause);
  }
  const timeval patience = {terms.patience.count() / 1000, terms.patience.count() % 1000 * 1000};
  setsockopt(client, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  setsockopt(client, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  return client;
}

}  // namespace

void serve_with_processes(int listener, Terms terms) {
  std::signal(SIGCHLD, SIG_IGN);  // so children leave no zombies
  for (;;) {
    const int client = accept_blocking(listener, terms);
    const pid_t child = fork_child([&] {
      close(listener);
      converse_blocking(client, terms);
      return 0;
    });
    close(client);
    if (child < 0) std::this_thread::sleep_for(accept_pause);
  }
}

void serve_with_kernel_threads(int listener, Terms terms) {
  static const Terms shared_terms = terms;
  const auto run = [](void* client) -> void* {
    converse_blocking(*std::unique_ptr<int>(static_cast<int*>(client)), shared_terms);
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes, weft::default_stack_size);  // the same as a Weft thread's
  for (;;) {
    int* client = new int(accept_blocking(listener, terms));
    if (pthread_t thread{}; pthread_create(&thread, &attributes, run, client) == 0) continue;
    close(*client);
    delete client;
    std::this_thread::sleep_for(accept_pause);
  }
}
