// DNS messages, built and taken apart by libresolv. Nothing here sends or waits.
#pragma once

#include <arpa/nameser.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The addresses of a name, or why there are none.
struct Answer {
  std::vector<std::string> addresses{};
  std::string failure{};
  bool truncated = false;  // It did not fit in a datagram.
};

// A query for ns_t_a or ns_t_aaaa, with an id that nobody can guess. None if `name` is no name.
std::optional<std::string> make_query(const std::string& name, ns_type type);

// None unless `reply` is well formed and is the reply to this very query.
std::optional<Answer> read_reply(std::string_view reply, std::string_view query);
