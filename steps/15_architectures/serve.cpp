// Runs one of the four architectures until SIGTERM or Ctrl-C.
#include "architectures.hpp"
#include "common/signals.hpp"

constexpr const char* usage =
    R"(usage: serve [OPTION...] processes|kernel-threads|callbacks|state-threads
  -b [HOST:]PORT  where to listen (a free port on 127.0.0.1)
  -p N            processes, for callbacks and state-threads (1)
  -w MICROSECONDS computing to do for each request (0)
  -k MS           time from one whole request to the next (60000)
)";

int main(int argc, char** argv) {
  return report_errors([&] {
    weft::Address address = weft::Address::loopback();
    int cores = 1;
    Terms terms;
    const auto take = [&](int letter, std::string_view value) {
      switch (letter) {
        case 'b': address = parse_address(value); break;
        case 'p': cores = parse_number(value, 1, 1024); break;
        case 'w': terms.work = std::chrono::microseconds(parse_number(value, 0, 1'000'000)); break;
        case 'k': terms.patience = parse_milliseconds(value); break;
      }
    };
    const std::span<char*> others = parse_options(argc, argv, "b:p:w:k:", usage, take);
    if (others.size() != 1) throw std::runtime_error("name one architecture; try -h");

    struct sigaction deaths_only = {};
    deaths_only.sa_flags = SA_NOCLDSTOP;
    sigaction(SIGCHLD, &deaths_only, nullptr);
    const sigset_t signals = block_signals({SIGTERM, SIGINT, SIGCHLD});
    const Running server(find_architecture(others[0]), address, cores, terms);
    announce(server.address());
    int signal = 0;
    sigwait(&signals, &signal);
    if (signal == SIGCHLD) throw std::runtime_error("a server process has died");
    return 0;
  });
}
