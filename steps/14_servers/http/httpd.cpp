// The HTTP server's command line, and what each worker process does.
#include "common/log.hpp"
#include "common/signals.hpp"
#include "common/watchdog.hpp"
#include "http/connection.hpp"

namespace {

constexpr const char* usage = R"(usage: httpd [OPTION...]
  -b [HOST:]PORT  where to listen (127.0.0.1:8080; port 0 takes a free one)
  -p N            worker processes (1)
  -t MIN:MAX      threads in each worker (4:10000)
  -l FOLDER       write access.log and error.log there (errors to standard error only)
  -r MS           time to send a whole request (10000)
  -k MS           time to keep an idle connection (60000)
  -g MS           time to finish after SIGTERM or Ctrl-C (5000)
)";

struct Settings {
  weft::Address address = weft::Address::loopback(8080);
  int processes = 1;
  PoolSize threads;
  std::optional<std::string> log_folder;
  Patience patience;
  Milliseconds grace{5000};
};

Settings read_settings(int argc, char** argv) {
  Settings settings;
  const auto take = [&](int letter, std::string_view value) {
    switch (letter) {
      case 'b': settings.address = parse_address(value); break;
      case 'p': settings.processes = parse_number(value, 1, 1024); break;
      case 't': settings.threads = parse_pool_size(value); break;
      case 'l': settings.log_folder = value; break;
      case 'r': settings.patience.request = parse_milliseconds(value); break;
      case 'k': settings.patience.idle = parse_milliseconds(value); break;
      case 'g': settings.grace = parse_milliseconds(value); break;
    }
  };
  const std::span<char*> others = parse_options(argc, argv, "b:p:t:l:r:k:g:", usage, take);
  if (!others.empty()) throw std::runtime_error(quote(others[0]) + " is not an option; try -h");
  return settings;
}

int run_worker(weft::Socket listener, const Settings& settings) {
  require(weft::start(), "cannot start");
  StopSignal stop_signal;
  Server server("http", std::move(listener), settings.threads,
                [&](Client& client) { serve_http(client, settings.patience); });
  stop_signal.wait();
  server.stop(settings.grace);
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  return report_errors([&] {
    const Settings settings = read_settings(argc, argv);
    if (settings.log_folder) open_logs(*settings.log_folder);
    require(weft::start(), "cannot start");
    block_signals({SIGTERM, SIGINT});  // from the moment that anyone knows we are here
    // Opened before the fork, so all workers share it, and it outlives any one of them.
    weft::Socket listener = listen_on(settings.address);
    return keep_workers_running(settings.processes, listener, settings.grace,
                                [&] { return run_worker(std::move(listener), settings); });
  });
}
