// A pretend DNS server on loopback, so that the tour needs no network. Every name is 127.0.0.1,
// and every answer takes a tenth of a second.
#pragma once

#include <vector>

#include "common/deadline.hpp"

// Answers `count` queries, each in a thread of its own.
inline void answer_queries(weft::Socket& socket, int count) {
  using namespace std::string_view_literals;
  // The name in the question, type A, class IN, good for 60 seconds, 4 bytes: 127.0.0.1.
  static constexpr auto record = "\xc0\x0c\0\1\0\1\0\0\0\x3c\0\4\x7f\0\0\1"sv;
  std::vector<weft::Task<>> threads;
  while (count-- > 0) {
    char query[512];
    weft::Address sender;
    const std::size_t size = socket.receive_from(query, sender).value();
    std::string reply(query, size);
    reply.at(2) |= '\x80';  // "this is a reply"
    reply.at(7) = 1;        // "with one record"
    reply += record;
    threads.push_back(weft::spawn("dns reply", [&socket, sender, reply] {
      weft::sleep_for(Milliseconds(100));
      socket.send_to(reply, sender).check();
    }));
  }
}
