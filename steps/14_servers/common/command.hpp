// What the servers' command lines share. Each parser throws an error that names the bad text.
#pragma once

#include <functional>
#include <string_view>

#include <weft/net/socket.hpp>

int parse_number(std::string_view text, int least, int most);
std::chrono::milliseconds parse_milliseconds(std::string_view text);

// "8080" (which means loopback), "192.0.2.1:8080" or "[::1]:8080".
weft::Address parse_address(std::string_view text);

// Calls `take` for each option, as getopt finds them, and returns the other arguments. -h prints
// `usage` and exits.
std::span<char*> parse_options(int argc, char** argv, const char* letters, const char* usage,
                               const std::function<void(int, std::string_view)>& take);

// Throws "`action`: the reason" on failure.
void require(weft::Status status, const std::string& action);

// Listens, and says where on standard output.
weft::Socket listen_on(const weft::Address& address);
void announce(const weft::Address& address);

// Runs `body` and returns its exit status; an exception becomes one line and a status of 1.
int report_errors(const std::function<int()>& body);
