#include "http/request.hpp"

#include <utility>

// A callback that gets text may be called many times, with a piece each time.
const http_parser_settings RequestParser::callbacks = [] {
  static constexpr auto self = [](http_parser* parser) {
    return static_cast<RequestParser*>(parser->data);
  };
  http_parser_settings settings{};
  settings.on_url = [](http_parser* parser, const char* text, std::size_t size) {
    self(parser)->request_.method = static_cast<http_method>(parser->method);
    self(parser)->request_.target.append(text, size);
    return 0;
  };
  settings.on_headers_complete = [](http_parser* parser) {
    self(parser)->in_body_ = true;
    return 0;
  };
  settings.on_body = [](http_parser* parser, const char* text, std::size_t size) {
    self(parser)->request_.body.append(text, size);
    return 0;
  };
  settings.on_message_complete = [](http_parser* parser) {
    http_parser_pause(parser, 1);  // what follows is the next request
    return 0;
  };
  return settings;
}();

std::optional<Request> RequestParser::parse(std::string_view& input) {
  parser_.data = this;
  while (!input.empty()) {
    const std::size_t room = (in_body_ ? max_request_size : max_head_size) - size_;
    if (room == 0) {
      return refuse(in_body_ ? HTTP_STATUS_PAYLOAD_TOO_LARGE
                             : HTTP_STATUS_REQUEST_HEADER_FIELDS_TOO_LARGE);
    }
    const std::size_t used =
        http_parser_execute(&parser_, &callbacks, input.data(), std::min(input.size(), room));
    input.remove_prefix(used);
    size_ += used;
    if (parser_.http_errno == HPE_PAUSED) return finish();
    if (parser_.http_errno != HPE_OK) return refuse(HTTP_STATUS_BAD_REQUEST);
    const bool size_is_declared = in_body_ && (parser_.flags & F_CONTENTLENGTH) != 0;
    if (size_is_declared && parser_.content_length > max_request_size - size_) {
      return refuse(HTTP_STATUS_PAYLOAD_TOO_LARGE);  // no need to wait for it
    }
  }
  return std::nullopt;
}

Request RequestParser::finish() {
  if (parser_.http_major != 1) return refuse(HTTP_STATUS_HTTP_VERSION_NOT_SUPPORTED);
  Request request = std::move(request_);
  // What follows a request to change protocol may not be HTTP.
  request.keep_alive = http_should_keep_alive(&parser_) != 0 && parser_.upgrade == 0;
  *this = RequestParser();
  return request;
}

Request RequestParser::refuse(http_status status) {
  request_.refusal = status;
  return std::exchange(request_, {});
}
