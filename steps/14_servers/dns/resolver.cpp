#include "dns/resolver.hpp"

namespace {

// A socket for each lookup gets a random port. Once connected, it hears only from the server.
weft::Result<weft::File> connect_udp(const weft::Address& server) {
  const int fd = socket(server.any.sa_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  if (fd < 0) return weft::Error{errno};
  weft::File file = weft::File::adopt(fd).value();
  if (connect(fd, &server.any, server.size()) != 0) return weft::Error{errno};
  return file;
}

// Anyone can send a datagram. One that is not our reply is dropped, and buys no more time.
weft::Result<Answer> await_reply(weft::File& socket, std::string_view query, Deadline deadline) {
  char reply[4096];
  for (;;) {
    const weft::Result<std::size_t> got = read_by(deadline, socket, reply);
    if (!got) return got.error();
    if (std::optional<Answer> answer = read_reply({reply, *got}, query)) return *answer;
  }
}

weft::Result<Answer> ask_by_udp(const Resolver& resolver, std::string_view query) {
  weft::Result<weft::File> socket = connect_udp(resolver.server);
  if (!socket) return socket.error();
  weft::Result<Answer> answer = weft::Error{ETIME};
  for (int tries = 0; tries < 3 && answer.timed_out(); ++tries) {  // datagrams get lost
    if (const weft::Status sent = socket->write(query, resolver.patience); !sent) {
      return sent.error();
    }
    answer = await_reply(*socket, query, Deadline(resolver.patience));
  }
  return answer;
}

weft::Result<std::string> read_exactly(weft::File& file, std::size_t size, Deadline deadline) {
  std::string bytes(size, '\0');
  for (std::span<char> rest = bytes; !rest.empty();) {
    const weft::Result<std::size_t> got = read_by(deadline, file, rest);
    if (!got) return got.error();
    if (*got == 0) return weft::Error{EBADMSG};
    rest = rest.subspan(*got);
  }
  return bytes;
}

// Over TCP, each message follows two bytes that give its size.
weft::Result<Answer> ask_by_tcp(const Resolver& resolver, const std::string& query) {
  const Deadline deadline(resolver.patience);
  weft::Result<weft::Socket> socket = weft::Socket::connect(resolver.server, deadline.left());
  if (!socket) return socket.error();
  const std::string size = {static_cast<char>(query.size() >> 8), static_cast<char>(query.size())};
  if (const weft::Status sent = socket->write(size + query, deadline.left()); !sent) {
    return sent.error();
  }
  weft::Result<std::string> got = read_exactly(*socket, NS_INT16SZ, deadline);
  if (!got) return got.error();
  got = read_exactly(*socket, ns_get16(reinterpret_cast<unsigned char*>(got->data())), deadline);
  if (!got) return got.error();
  if (std::optional<Answer> answer = read_reply(*got, query)) return *answer;
  return weft::Error{EBADMSG};
}

}  // namespace

Answer Resolver::look_up(const std::string& name) const {
  const std::optional<std::string> query = make_query(name, type);
  if (!query) return {.failure = "not a valid name"};
  weft::Result<Answer> answer = ask_by_udp(*this, *query);
  if (answer && answer->truncated) answer = ask_by_tcp(*this, *query);
  if (answer) return *answer;
  return {.failure = answer.timed_out() ? "no reply" : answer.error().message()};
}

std::vector<Answer> Resolver::look_up_all(const std::vector<std::string>& names) const {
  constexpr std::size_t most_at_once = 100;  // more would flood the server
  std::vector<Answer> answers(names.size());
  std::size_t next = 0;
  const auto take_names = [&] {
    while (next < names.size()) {
      const std::size_t mine = next++;
      answers[mine] = look_up(names[mine]);
    }
  };
  std::vector<weft::Task<>> threads(std::min(names.size(), most_at_once));
  for (weft::Task<>& thread : threads) thread = weft::spawn("lookup", take_names);
  for (weft::Task<>& thread : threads) thread.join();
  return answers;
}
