#include "dns/message.hpp"

#include <arpa/inet.h>
#include <resolv.h>
#include <strings.h>
#include <sys/random.h>

#include <cstring>
#include <system_error>

namespace {

const unsigned char* bytes_of(std::string_view message) {
  return reinterpret_cast<const unsigned char*>(message.data());
}

bool same_name(const char* one, const char* other) { return strcasecmp(one, other) == 0; }

// The header and the question. A truncated reply may have nothing readable after these.
struct Opening {
  HEADER header;
  char name[NS_MAXDNAME];
  unsigned type, network_class;
};

std::optional<Opening> read_opening(std::string_view message) {
  if (message.size() < NS_HFIXEDSZ) return std::nullopt;
  Opening opening{};
  std::memcpy(&opening.header, message.data(), NS_HFIXEDSZ);
  const unsigned char* start = bytes_of(message);
  const int name_size =
      dn_expand(start, start + message.size(), start + NS_HFIXEDSZ, opening.name, NS_MAXDNAME);
  if (ntohs(opening.header.qdcount) != 1 || name_size < 0) return std::nullopt;
  const std::string_view rest = message.substr(NS_HFIXEDSZ + name_size);
  if (rest.size() < NS_QFIXEDSZ) return std::nullopt;
  opening.type = ns_get16(bytes_of(rest));
  opening.network_class = ns_get16(bytes_of(rest) + NS_INT16SZ);
  return opening;
}

bool is_reply_to(const Opening& reply, const Opening& query) {
  return reply.header.qr == 1 && reply.header.opcode == ns_o_query &&
         reply.header.id == query.header.id && same_name(reply.name, query.name) &&
         reply.type == query.type && reply.network_class == query.network_class;
}

// Only records about `name` count, or about the name that it is an alias of, and so on.
std::optional<Answer> collect_addresses(ns_msg& message, std::string name, unsigned type) {
  constexpr int most_aliases = 16;
  Answer answer;
  for (int aliases = 0; aliases <= most_aliases; ++aliases) {
    char alias[NS_MAXDNAME] = "";
    for (int index = 0; index < ns_msg_count(message, ns_s_an); ++index) {
      ns_rr record;
      if (ns_parserr(&message, ns_s_an, index, &record) != 0) return std::nullopt;
      if (record.rr_class != ns_c_in || !same_name(record.name, name.c_str())) continue;
      if (record.type == ns_t_cname) {
        const int size =
            dn_expand(ns_msg_base(message), ns_msg_end(message), record.rdata, alias, sizeof alias);
        if (size != record.rdlength) return std::nullopt;
      } else if (record.type == type) {
        if (record.rdlength != (type == ns_t_a ? NS_INADDRSZ : NS_IN6ADDRSZ)) return std::nullopt;
        char text[INET6_ADDRSTRLEN];
        inet_ntop(type == ns_t_a ? AF_INET : AF_INET6, record.rdata, text, sizeof text);
        answer.addresses.emplace_back(text);
      }
    }
    if (!answer.addresses.empty()) return answer;
    if (alias[0] == '\0') return Answer{.failure = "no address"};
    name = alias;
  }
  return Answer{.failure = "too many aliases"};
}

}  // namespace

std::optional<std::string> make_query(const std::string& name, ns_type type) {
  unsigned char query[NS_PACKETSZ];
  const int size = res_mkquery(ns_o_query, name.c_str(), ns_c_in, type, nullptr, 0, nullptr, query,
                               sizeof query);
  if (size < 0 || name.empty()) return std::nullopt;
  // The id comes first. libresolv makes its own from the clock.
  if (getrandom(query, NS_INT16SZ, 0) < 0) throw std::system_error(errno, std::generic_category());
  return std::string(query, query + size);
}

std::optional<Answer> read_reply(std::string_view reply, std::string_view query) {
  const std::optional<Opening> asked = read_opening(query), told = read_opening(reply);
  if (!asked || !told || !is_reply_to(*told, *asked)) return std::nullopt;
  if (told->header.tc) return Answer{.failure = "truncated reply", .truncated = true};
  if (told->header.rcode == ns_r_nxdomain) return Answer{.failure = "no such name"};
  if (told->header.rcode != ns_r_noerror) {
    return Answer{.failure = "the server failed with code " + std::to_string(told->header.rcode)};
  }
  ns_msg message;
  if (ns_initparse(bytes_of(reply), static_cast<int>(reply.size()), &message) != 0) {
    return std::nullopt;
  }
  return collect_addresses(message, asked->name, asked->type);
}
