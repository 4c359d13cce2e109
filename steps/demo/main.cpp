// What `make demo` runs: an echo server with a thread for each client, and two clients.
#include <sys/socket.h>
#include <unistd.h>

#include <cstdio>
#include <string>
#include <thread>

#include <weft/weft.hpp>

using namespace std::chrono_literals;

namespace {

// Stands in for real work, and makes the thread's turn wide enough to see.
void compute(std::chrono::microseconds length) {
  const auto end = std::chrono::steady_clock::now() + length;
  while (std::chrono::steady_clock::now() < end) {
  }
}

// It reads as if it had the processor to itself. While read waits, other threads run.
void serve(weft::Socket& client) {
  char buffer[256];
  while (const std::size_t size = client.read(buffer).value_or(0)) {
    const std::string request(buffer, size);
    weft::mark("echo \"" + request + "\"");
    compute(30ms);
    client.write(request);
  }
}

// The clients are the outside world: ordinary blocking code on OS threads, unknown to Weft.
void be_client(weft::Address server, std::chrono::milliseconds delay, const std::string& request) {
  std::this_thread::sleep_for(delay);
  const int fd = socket(AF_INET, SOCK_STREAM, 0);
  if (connect(fd, &server.any, server.size()) != 0) std::perror("connect");
  std::this_thread::sleep_for(90ms);
  char reply[256] = "";
  send(fd, request.data(), request.size(), 0);
  recv(fd, reply, sizeof reply - 1, 0);
  std::printf("sent \"%s\", got back \"%s\"\n", request.c_str(), reply);
  std::this_thread::sleep_for(90ms);
  close(fd);
}

}  // namespace

int main() {
  weft::Socket listener = weft::Socket::listen(weft::Address::loopback()).value();
  const std::jthread first(be_client, listener.local_address(), 30ms, "hello");
  const std::jthread second(be_client, listener.local_address(), 90ms, "world");

  weft::Task<> handlers[2];
  for (int i = 0; i < 2; ++i) {
    handlers[i] = weft::spawn(i == 0 ? "client A" : "client B",
                              [client = listener.accept().value()]() mutable { serve(client); });
  }
  for (weft::Task<>& handler : handlers) handler.join();
}
