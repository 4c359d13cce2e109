// Step 10: blocking-style I/O. An echo server and its clients, in one process, on loopback.
//
//   step10             a thread for each client (threads.cpp)
//   step10 callbacks   an event loop (callbacks.cpp)
//   step10 short       what a bare write does with more bytes than there is room for
//   step10 flood       16 MB through each server
//   step10 full        each server, when the process has no descriptor left
//   step10 serve       the first server, for a minute, for clients of your own
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#include <weft/net/pipe.hpp>
#include <weft/task/task.hpp>

#include "servers.hpp"

using namespace std::chrono_literals;

// Sends a word twice, with a pause before each, and returns what came back.
std::string chat(const weft::Address& server, const std::string& word, weft::Timeout pause) {
  weft::Socket socket = weft::Socket::connect(server).value();
  std::string heard;
  for (int round = 0; round < 2; ++round) {
    weft::sleep_for(pause);
    socket.write(word).check();
    std::string reply(word.size(), '\0');
    reply.resize(socket.read_fully(reply).value());
    heard += " " + reply;
  }
  return heard;
}

// Says nothing, and waits to see what the server does about it.
std::string lurk(const weft::Address& server) {
  weft::Socket socket = weft::Socket::connect(server).value();
  char byte[1];
  return socket.read(byte).value() == 0 ? " the server hang up" : " a stray byte";
}

void three_clients(const weft::Address& server) {
  weft::Task mute = weft::spawn("mute", [&] { return lurk(server); });
  weft::Task ann = weft::spawn("ann", [&] { return chat(server, "hello", 20ms); });
  weft::Task bob = weft::spawn("bob", [&] { return chat(server, "hi", 30ms); });
  std::printf("ann heard%s\n", ann.join().c_str());
  std::printf("bob heard%s\n", bob.join().c_str());
  std::printf("mute heard%s\n", mute.join().c_str());
}

// One thread writes while another reads, or both directions would fill up and stop.
void flood(const weft::Address& server) {
  std::string sent;
  for (int n = 0; sent.size() < 16'000'000; ++n) sent += std::to_string(n) + std::string(999, '.');
  sent.resize(16'000'000);
  weft::Socket socket = weft::Socket::connect(server).value();
  const weft::Task writer = weft::spawn("writer", [&] { socket.write(sent).check(); });
  weft::sleep_for(10ms);  // start late, so that the server too runs out of room
  std::string back(sent.size(), '\0');
  const std::size_t got = socket.read_fully(back).value();
  std::printf("%zu bytes came back, %s\n", got, back == sent ? "all correct" : "damaged");
}

// Takes the last descriptor that the process may have, so that the server's accept fails.
void last_descriptor(const weft::Address& server) {
  const int lowest_free = dup(STDOUT_FILENO);
  close(lowest_free);
  rlimit usual{};
  getrlimit(RLIMIT_NOFILE, &usual);
  const rlimit tight = {static_cast<rlim_t>(lowest_free) + 1, usual.rlim_max};
  setrlimit(RLIMIT_NOFILE, &tight);

  weft::Socket socket = weft::Socket::connect(server).value();
  socket.write("x").check();
  char byte[1];
  std::printf("no descriptor to spare: %s; ", socket.read(byte, 50ms) ? "an echo" : "silence");
  setrlimit(RLIMIT_NOFILE, &usual);
  std::printf("some again: %s\n", socket.read(byte, 1s) ? "an echo" : "silence");
}

void your_clients(const weft::Address& server) {
  if (weft::clock_is_virtual()) {
    std::fputs("step10: serve needs WEFT_CLOCK=real; a virtual minute takes no time\n", stderr);
    std::exit(2);
  }
  std::printf("for one minute, try: nc 127.0.0.1 %d\n", server.port());
  std::fflush(stdout);
  weft::sleep_for(1min);
}

void run(decltype(serve_with_threads) serve, std::chrono::milliseconds patience,
         void (*clients)(const weft::Address&)) {
  weft::Socket listener = weft::Socket::listen(weft::Address::loopback()).value();
  weft::Task server = weft::spawn("server", [&] { serve(listener, patience); });
  clients(listener.local_address());
  server.interrupt();
}

void write_too_much() {
  const weft::Pipe pipe = weft::make_pipe().value();  // nobody is reading yet
  fcntl(pipe.writer.fd(), F_SETFL, O_NONBLOCK);
  const std::string bytes(4'000'000, 'x');
  for (int attempt = 0; attempt < 2; ++attempt) {
    const ssize_t count = write(pipe.writer.fd(), bytes.data(), bytes.size());
    const char* note = count < 0 && errno == EAGAIN ? ", EAGAIN" : "";
    std::printf("write of %zu bytes returned %zd%s\n", bytes.size(), count, note);
  }
}

int main(int argc, char** argv) {
  const std::string_view mode = argc > 1 ? argv[1] : "";
  if (mode.empty()) {
    run(serve_with_threads, 100ms, three_clients);
  } else if (mode == "callbacks") {
    run(serve_with_callbacks, 100ms, three_clients);
  } else if (mode == "short") {
    write_too_much();
  } else if (mode == "flood") {
    run(serve_with_threads, 20s, flood);
    run(serve_with_callbacks, 20s, flood);
  } else if (mode == "full") {
    run(serve_with_threads, 20s, last_descriptor);
    run(serve_with_callbacks, 20s, last_descriptor);
  } else if (mode == "serve") {
    run(serve_with_threads, 20s, your_clients);
  } else {
    std::fputs("usage: step10 [callbacks|short|flood|full|serve]\n", stderr);
    return 2;
  }
}
