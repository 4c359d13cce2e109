// Usage: workloads NAME EVENTS
//
// Programs whose traces have about EVENTS events, each hard on the tools in its own way.
#include <chrono>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include <weft/weft.hpp>

using namespace std::chrono_literals;

namespace {

// Clients and handlers exchange bytes through pipes, with timeouts: a typical server's trace.
void server(long events) {
  constexpr long events_per_exchange = 10;
  const long connections = events < 10'000 ? 2 : 200;
  const long rounds = events / events_per_exchange / connections;
  std::vector<weft::Task<>> clients(connections);
  for (weft::Task<>& client : clients) {
    client = weft::spawn("client", [rounds] {
      weft::Pipe requests = weft::make_pipe().value();
      weft::Pipe replies = weft::make_pipe().value();
      char byte[1];
      const weft::Task handler = weft::spawn("handler", [&] {
        while (requests.reader.read(byte, 60s).value() > 0) replies.writer.write("!");
      });
      for (long round = 0; round < rounds; ++round) {
        requests.writer.write("?");
        replies.reader.read(byte, 60s).value();
      }
      requests.writer.close();
    });
  }
}

// Nothing but switches, each of which makes two spans: the most that a trace can have.
void yields(long events) {
  std::vector<weft::Task<>> threads(1000);
  for (weft::Task<>& thread : threads) {
    thread = weft::spawn("spinner", [rounds = events / 1000] {
      for (long round = 0; round < rounds; ++round) weft::yield();
    });
  }
}

// A named thread for every few events.
void churn(long events) {
  constexpr long events_per_thread = 10;
  for (long number = 0; number < events / events_per_thread; ++number) {
    weft::spawn("job " + std::to_string(number), [] {}).join();
  }
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): failing to start should end the program
int main(int argc, char** argv) {
  if (argc != 3 || !weft::start()) return EXIT_FAILURE;
  const std::string_view name = argv[1];
  (name == "server" ? server : name == "yields" ? yields : churn)(std::stol(argv[2]));
}
