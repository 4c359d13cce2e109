// Bytes in, requests out. TCP has no messages: one read may hold part of a request, or several.
// The http-parser library knows the grammar; this adds the limits. It does no I/O.
#pragma once

#include <http_parser.h>

#include <optional>
#include <string>
#include <string_view>

inline constexpr std::size_t max_head_size = 8 << 10;      // the request line and the headers
inline constexpr std::size_t max_request_size = 64 << 10;  // those and the body, as sent

struct Request {
  http_method method = HTTP_GET;
  std::string target;
  std::string body;
  bool keep_alive = false;
  std::optional<http_status> refusal;  // If set, the rest may be incomplete, and nothing follows.
};

class RequestParser {
 public:
  RequestParser() { http_parser_init(&parser_, HTTP_REQUEST); }

  // Takes bytes from the front of `input`, up to the end of one request, and returns that request.
  // If it returns none, it has taken them all and needs more.
  std::optional<Request> parse(std::string_view& input);

  // Gives up on the request that is being read.
  Request refuse(http_status status);

 private:
  static const http_parser_settings callbacks;
  Request finish();

  http_parser parser_{};
  Request request_;
  std::size_t size_ = 0;
  bool in_body_ = false;
};
