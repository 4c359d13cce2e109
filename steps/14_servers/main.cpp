// Step 14: an HTTP server, a proxy and DNS lookups, with their clients, all in one process so that
// one timeline shows them. httpd, proxy and lookup are the same parts as real commands.
#include <cstdio>

#include "common/command.hpp"
#include "dns/resolver.hpp"
#include "http/connection.hpp"
#include "proxy/relay.hpp"
#include "tour/name_server.hpp"

using namespace std::literals;

// Reads until the server hangs up, and prints the first line of each reply.
void print_replies(const char* who, weft::Socket& socket) {
  char buffer[4096];
  std::string_view rest(buffer, socket.read_fully(buffer).value());
  for (std::size_t start = 0; (start = rest.find("HTTP/1.1")) != std::string_view::npos;) {
    const std::size_t end = rest.find('\r', start);
    std::printf("%s: %s\n", who, std::string(rest.substr(start, end - start)).c_str());
    rest.remove_prefix(end);
  }
}

// Is never silent for long, and never finishes its request.
void slow_client(const weft::Address& server) {
  weft::Socket socket = weft::Socket::connect(server).value();
  socket.write("GET / HTTP/1.1\r\n").check();
  while (socket.wait_until_ready(POLLIN, 250ms).timed_out()) socket.write("More: soon\r\n").check();
  print_replies("slow", socket);
}

// Sends two requests in one write, and then closes its sending half.
void quick_client(const weft::Address& server) {
  weft::Socket socket = weft::Socket::connect(server).value();
  socket.write("GET / HTTP/1.1\r\n\r\nGET /missing HTTP/1.1\r\n\r\n").check();
  shutdown(socket.fd(), SHUT_WR);
  print_replies("quick", socket);
}

void look_up_names() {
  const std::vector<std::string> names = {"warp.test", "weft.test"};
  weft::Socket socket = weft::Socket::udp(weft::Address::loopback()).value();
  const weft::Task name_server = weft::spawn("dns", [&] { answer_queries(socket, 2); });
  const std::vector<Answer> answers = Resolver{socket.local_address()}.look_up_all(names);
  for (std::size_t index = 0; index < names.size(); ++index) {
    std::printf("%s is %s\n", names[index].c_str(), answers[index].addresses.at(0).c_str());
  }
}

// The problem: a server that, like step 10's, gives each read a timeout of its own.
void show_a_trusting_server() {
  weft::Socket listener = weft::Socket::listen(weft::Address::loopback()).value();
  const weft::Task client = weft::spawn("slow", [&] {
    weft::Socket socket = weft::Socket::connect(listener.local_address()).value();
    for (int count = 0; count < 15 && socket.write("x"); ++count) weft::sleep_for(100ms);
  });
  weft::Socket socket = listener.accept().value();
  const weft::Clock::time_point start = weft::Clock::now();
  char byte[1];
  int bytes = 0;
  while (socket.read(byte, 900ms).value_or(0) > 0) ++bytes;
  const std::chrono::duration<double> held = weft::Clock::now() - start;
  std::printf("the timeout is 900 ms, yet %d bytes held a thread for %.1f s\n", bytes,
              held.count());
}

void show_real_servers() {
  weft::Socket web_listener = weft::Socket::listen(weft::Address::loopback()).value();
  weft::Socket proxy_listener = weft::Socket::listen(weft::Address::loopback()).value();
  const weft::Address web_address = web_listener.local_address();
  const weft::Address proxy_address = proxy_listener.local_address();

  Server web("http", std::move(web_listener), {.min = 1, .max = 8},
             [](Client& client) { serve_http(client, {.request = 900ms}); });
  Server proxy("proxy", std::move(proxy_listener), {.min = 0, .max = 8},
               [&](Client& client) { relay(client, web_address, 5s); });

  weft::Task slow = weft::spawn("slow", [&] { slow_client(web_address); });
  look_up_names();
  weft::spawn("quick", [&] { quick_client(proxy_address); }).join();
  slow.join();

  proxy.stop(1s);
  web.stop(1s);
  std::puts("stopped");
}

int main(int argc, char** argv) {
  return report_errors([&] {
    const bool trusting = argc == 2 && argv[1] == "trusting"sv;
    if (argc > 1 && !trusting) throw std::runtime_error("the only argument is `trusting`");
    trusting ? show_a_trusting_server() : show_real_servers();
    return 0;
  });
}
