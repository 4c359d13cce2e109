#include "http/reply.hpp"

#include <unistd.h>

namespace {

Reply failure(http_status status) { return {status, http_status_str(status) + std::string("\n")}; }

std::string_view part_of(std::string_view target, const http_parser_url& url, int field) {
  return target.substr(url.field_data[field].off, url.field_data[field].len);
}

}  // namespace

Reply answer(const Request& request) {
  if (request.refusal) return failure(*request.refusal);
  if (request.method != HTTP_GET && request.method != HTTP_HEAD && request.method != HTTP_POST) {
    return failure(HTTP_STATUS_NOT_IMPLEMENTED);
  }
  http_parser_url url{};
  if (http_parser_parse_url(request.target.data(), request.target.size(), 0, &url) != 0) {
    return failure(HTTP_STATUS_BAD_REQUEST);
  }
  const std::string_view path = part_of(request.target, url, UF_PATH);
  if (path == "/" || path.empty()) return {.body = "Hello from Weft\n"};
  if (path == "/echo") {
    if (request.method == HTTP_POST) return {.body = request.body};
    return {.body = std::string(part_of(request.target, url, UF_QUERY)) + "\n"};
  }
  if (path == "/who") {
    return {.body = std::to_string(getpid()) + " " + std::to_string(gettid()) + "\n"};
  }
  return failure(HTTP_STATUS_NOT_FOUND);
}

std::string encode(const Reply& reply, const Request& request) {
  std::string bytes = "HTTP/1.1 " + std::to_string(reply.status) + " ";
  bytes.reserve(160 + reply.body.size());
  bytes += http_status_str(reply.status);
  // A browser must not take echoed text for a page.
  bytes += "\r\nContent-Type: text/plain\r\nX-Content-Type-Options: nosniff\r\nContent-Length: ";
  bytes += std::to_string(reply.body.size());
  bytes +=
      request.keep_alive ? "\r\nConnection: keep-alive\r\n\r\n" : "\r\nConnection: close\r\n\r\n";
  if (request.method != HTTP_HEAD) bytes += reply.body;
  return bytes;
}
