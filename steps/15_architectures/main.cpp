// Step 15: the same clients visit four servers, and ask each who is answering.
#include <unistd.h>

#include <cstdio>
#include <set>

#include "architectures.hpp"
#include "common/command.hpp"

constexpr int client_count = 20;

// The clients use plain blocking calls, so the only Weft threads in a trace are the server's.
int connect_to(const weft::Address& server) {
  const int fd = socket(AF_INET, SOCK_STREAM, 0);
  if (connect(fd, &server.any, server.size()) != 0) require(weft::Error{errno}, "cannot connect");
  return fd;
}

void visit(const Architecture& architecture, int cores) {
  const Terms terms = {.work = std::chrono::milliseconds(2)};
  const Running server(architecture, weft::Address::loopback(), cores, terms);
  std::vector<int> clients(client_count);
  for (int& client : clients) client = connect_to(server.address());
  for (const int client : clients)
    dprintf(client, "GET /who HTTP/1.1\r\nConnection: close\r\n\r\n");

  std::set<std::string> processes, kernel_threads;
  for (const int client : clients) {
    char reply[512] = "";
    if (recv(client, reply, sizeof reply - 1, MSG_WAITALL) <= 0)
      throw std::runtime_error("no reply");
    close(client);
    const std::string text = reply;
    const std::string body = text.substr(text.find("\r\n\r\n"));  // "PROCESS THREAD"
    processes.insert(body.substr(0, body.find(' ')));
    kernel_threads.insert(body);
  }
  std::printf("%-14s %11d %9zu %14zu\n", architecture.name.data(), client_count, processes.size(),
              kernel_threads.size());
}

// Arguments: [ARCHITECTURE [CORES]]. With none, all four on two cores.
int main(int argc, char** argv) {
  return report_errors([&] {
    const std::span chosen = argc > 1 ? std::span(&find_architecture(argv[1]), 1)
                                      : std::span<const Architecture>(architectures);
    const int cores = argc > 2 ? parse_number(argv[2], 1, 1024) : 2;
    std::puts("architecture   connections processes kernel threads");
    for (const Architecture& architecture : chosen) visit(architecture, cores);
    return 0;
  });
}
