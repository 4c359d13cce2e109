#include "http/connection.hpp"

#include "common/log.hpp"
#include "http/reply.hpp"

namespace {

class RequestReader {
 public:
  RequestReader(Client& client, Patience patience) : client_(client), patience_(patience) {}

  // None if the client has gone, or has sent nothing.
  std::optional<Request> read_request() {
    if (unread_.empty() && !receive(Deadline(patience_.request))) return std::nullopt;
    const Deadline deadline(patience_.request);
    for (;;) {
      if (std::optional<Request> request = parser_.parse(unread_)) return request;
      const weft::Status received = receive(deadline);
      if (received.timed_out()) return parser_.refuse(HTTP_STATUS_REQUEST_TIMEOUT);
      if (!received) return std::nullopt;
    }
  }

  // True once another request has begun. It may have come in the same read as the last one.
  bool wait_for_more() {
    if (!unread_.empty()) return true;
    client_.idle = true;
    return static_cast<bool>(receive(Deadline(patience_.idle)));
  }

  // To close a socket with unread bytes resets the connection, which can destroy the last reply
  // before the client has it. So say that we have finished, and read until the client has too.
  void hang_up() {
    shutdown(client_.socket.fd(), SHUT_WR);
    const Deadline deadline(std::min(patience_.request, Milliseconds(1000)));
    while (receive(deadline)) continue;
  }

 private:
  weft::Status receive(const Deadline& deadline) {
    const weft::Result<std::size_t> got = read_by(deadline, client_.socket, buffer_);
    if (!got) return got.error();
    if (*got == 0) return weft::Error{EPIPE};
    client_.idle = false;
    unread_ = {buffer_, *got};
    return {};
  }

  Client& client_;
  const Patience patience_;
  RequestParser parser_;
  std::string_view unread_;  // the part of the buffer that the parser has not seen
  char buffer_[2048];
};

void log_request(const Client& client, const Request& request, const Reply& reply, bool sent) {
  const char* method = request.target.empty() ? "-" : http_method_str(request.method);
  log_access(client.address.text() + " " + method + " " + quote(request.target) + " " +
             std::to_string(reply.status) + (sent ? "" : " unsent"));
}

// True if the connection can carry another request.
bool serve_request(Client& client, RequestReader& reader, Patience patience) {
  std::optional<Request> request = reader.read_request();
  if (!request) return false;
  if (client.stopping) request->keep_alive = false;
  const Reply reply = answer(*request);
  const weft::Status sent = client.socket.write(encode(reply, *request), patience.request);
  log_request(client, *request, reply, static_cast<bool>(sent));
  if (!sent) return false;
  if (request->keep_alive && !client.stopping) return true;
  reader.hang_up();
  return false;
}

}  // namespace

void serve_http(Client& client, Patience patience) {
  RequestReader reader(client, patience);
  while (serve_request(client, reader, patience) && reader.wait_for_more()) continue;
}
