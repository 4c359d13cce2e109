// What all four servers do with a client's bytes. They differ only in how they wait for them.
#pragma once

#include <chrono>

#include "http/request.hpp"

struct Terms {
  std::chrono::microseconds work{0};           // Computing to do for each request.
  std::chrono::milliseconds patience{60'000};  // From one whole request to the next.
};

inline constexpr std::size_t read_size = 2048;

class Conversation {
 public:
  explicit Conversation(Terms terms) : terms_(terms) {}

  // The replies to the requests that `input` completes.
  std::string reply_to(std::string_view input);

  // True if the connection should be closed once those are sent.
  [[nodiscard]] bool is_over() const { return over_ || is_late(); }
  [[nodiscard]] bool is_late() const { return Time::now() > deadline_; }

 private:
  using Time = std::chrono::steady_clock;

  Terms terms_;
  RequestParser parser_;
  Time::time_point deadline_ = Time::now() + terms_.patience;
  bool over_ = false;
};
