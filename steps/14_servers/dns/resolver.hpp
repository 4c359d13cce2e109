// Looking up names. getaddrinfo would block the whole process; this parks only its own thread.
#pragma once

#include "common/deadline.hpp"
#include "dns/message.hpp"

struct Resolver {
  weft::Address server;
  ns_type type = ns_t_a;
  Milliseconds patience{2000};  // for each of three tries

  [[nodiscard]] Answer look_up(const std::string& name) const;

  // At the same time. The answers are in the order of the names.
  [[nodiscard]] std::vector<Answer> look_up_all(const std::vector<std::string>& names) const;
};
