#include "common/command.hpp"

#include <unistd.h>

#include <charconv>
#include <cstdio>
#include <stdexcept>

#include "common/log.hpp"

int parse_number(std::string_view text, int least, int most) {
  int number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end() || number < least || number > most) {
    throw std::runtime_error(quote(text) + " is not a number from " + std::to_string(least) +
                             " to " + std::to_string(most));
  }
  return number;
}

std::chrono::milliseconds parse_milliseconds(std::string_view text) {
  constexpr int one_day = 86'400'000;
  return std::chrono::milliseconds(parse_number(text, 1, one_day));
}

weft::Address parse_address(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return weft::Address::loopback(parse_number(text, 0, 65535));
  std::string_view host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  const int port = parse_number(text.substr(colon + 1), 0, 65535);
  const weft::Result<weft::Address> address = weft::Address::parse(std::string(host), port);
  if (!address) throw std::runtime_error(quote(host) + " is not an IP address in digits");
  return *address;
}

std::span<char*> parse_options(int argc, char** argv, const char* letters, const char* usage,
                               const std::function<void(int, std::string_view)>& take) {
  const std::string with_help = std::string(letters) + "h";
  for (int letter = 0; (letter = getopt(argc, argv, with_help.c_str())) != -1;) {
    if (letter == 'h' || letter == '?') {
      std::fputs(usage, letter == 'h' ? stdout : stderr);
      std::exit(letter == 'h' ? 0 : 1);
    }
    take(letter, optarg ? optarg : "");
  }
  return {argv + optind, argv + argc};
}

void require(weft::Status status, const std::string& action) {
  if (!status) throw std::runtime_error(action + ": " + status.error().message());
}

weft::Socket listen_on(const weft::Address& address) {
  weft::Result<weft::Socket> listener = weft::Socket::listen(address);
  require(listener, "cannot listen on " + address.text());
  announce(listener->local_address());
  return std::move(*listener);
}

void announce(const weft::Address& address) {
  std::printf("listening on %s\n", address.text().c_str());
  std::fflush(stdout);
}

int report_errors(const std::function<int()>& body) {
  try {
    return body();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", program_invocation_short_name, error.what());
    return 1;
  }
}
