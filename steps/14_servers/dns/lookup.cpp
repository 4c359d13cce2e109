// The DNS client's command line.
#include "common/command.hpp"
#include "common/log.hpp"
#include "dns/resolver.hpp"

constexpr const char* usage = R"(usage: lookup -s [HOST:]PORT [OPTION...] NAME...
Looks the names up at the same time. Exits with 1 if any has no address.
  -s [HOST:]PORT  the DNS server to ask, as in 192.0.2.1:53
  -6              ask for IPv6 addresses
  -r MS           time to wait for each of three tries (2000)
)";

int main(int argc, char** argv) {
  return report_errors([&] {
    Resolver resolver;
    const auto take = [&](int letter, std::string_view value) {
      switch (letter) {
        case 's': resolver.server = parse_address(value); break;
        case '6': resolver.type = ns_t_aaaa; break;
        case 'r': resolver.patience = parse_milliseconds(value); break;
      }
    };
    const std::span<char*> others = parse_options(argc, argv, "s:6r:", usage, take);
    if (resolver.server.port() == 0) throw std::runtime_error("name a DNS server with -s; try -h");
    if (others.empty()) throw std::runtime_error("give a name to look up; try -h");

    require(weft::start(), "cannot start");
    const std::vector<std::string> names(others.begin(), others.end());
    const std::vector<Answer> answers = resolver.look_up_all(names);
    int status = 0;
    for (std::size_t index = 0; index < names.size(); ++index) {
      const Answer& answer = answers[index];
      for (const std::string& address : answer.addresses) {
        std::printf("%s %s\n", quote(names[index]).c_str(), address.c_str());
      }
      if (answer.failure.empty()) continue;
      std::fprintf(stderr, "lookup: %s: %s\n", quote(names[index]).c_str(), answer.failure.c_str());
      status = 1;
    }
    if (std::fflush(stdout) != 0) require(weft::Error{errno}, "cannot write the answers");
    return status;
  });
}
