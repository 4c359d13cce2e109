// The TCP proxy's command line.
#include "common/signals.hpp"
#include "proxy/relay.hpp"

constexpr const char* usage = R"(usage: proxy [OPTION...] [HOST:]PORT
Passes each connection on to HOST (127.0.0.1) and PORT.
  -b [HOST:]PORT  where to listen (127.0.0.1:8081; port 0 takes a free one)
  -t MIN:MAX      threads, and so connections, in the pool (4:10000)
  -k MS           time to keep a connection on which nothing moves (60000)
  -g MS           time to finish after SIGTERM or Ctrl-C (5000)
)";

int main(int argc, char** argv) {
  return report_errors([&] {
    weft::Address address = weft::Address::loopback(8081);
    PoolSize threads;
    Milliseconds patience{60'000}, grace{5000};
    const auto take = [&](int letter, std::string_view value) {
      switch (letter) {
        case 'b': address = parse_address(value); break;
        case 't': threads = parse_pool_size(value); break;
        case 'k': patience = parse_milliseconds(value); break;
        case 'g': grace = parse_milliseconds(value); break;
      }
    };
    const std::span<char*> others = parse_options(argc, argv, "b:t:k:g:", usage, take);
    if (others.size() != 1) throw std::runtime_error("name one server to connect to; try -h");
    const weft::Address upstream = parse_address(others[0]);

    require(weft::start(), "cannot start");
    StopSignal stop_signal;
    Server server("proxy", listen_on(address), threads,
                  [&](Client& client) { relay(client, upstream, patience); });
    stop_signal.wait();
    server.stop(grace);
    return 0;
  });
}
