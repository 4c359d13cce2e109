// A hundred clients of hiredis, a library that blocks, on one OS thread. Each waits in BLPOP for a
// list that is filled only once the server says that all hundred are waiting.
//
// This file calls none of the hooked functions itself: linking weft-hooks has to be enough.
#include <co_routine.h>
#include <hiredis/hiredis.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

constexpr int clients = 100;
int port;
int answered;

redisContext* open_connection() {
  co_enable_hook_sys();
  redisContext* connection = redisConnect("127.0.0.1", port);
  if (connection->err) {
    std::fprintf(stderr, "cannot connect: %s\n", connection->errstr);
    std::exit(1);
  }
  return connection;
}

void* client(void* number) {
  redisContext* connection = open_connection();
  const int mine = *static_cast<int*>(number);
  auto* reply = static_cast<redisReply*>(redisCommand(connection, "BLPOP list%d 0", mine));
  std::printf("client %d got %s\n", mine, reply->element[1]->str);
  freeReplyObject(reply);
  redisFree(connection);
  ++answered;
  return nullptr;
}

void* feeder(void* /*unused*/) {
  redisContext* connection = open_connection();
  for (int waiting = 0; waiting < clients;) {
    auto* reply = static_cast<redisReply*>(redisCommand(connection, "INFO clients"));
    waiting = std::atoi(std::strchr(std::strstr(reply->str, "blocked_clients:"), ':') + 1);
    freeReplyObject(reply);
  }
  for (int i = 0; i < clients; ++i) {
    freeReplyObject(redisCommand(connection, "RPUSH list%d value%d", i, i));
  }
  redisFree(connection);
  return nullptr;
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 2) return 2;
  port = std::atoi(arguments[1]);
  static int numbers[clients + 1];
  for (int i = 0; i <= clients; ++i) {
    numbers[i] = i;
    stCoRoutine_t* routine = nullptr;
    co_create(&routine, nullptr, i < clients ? client : feeder, &numbers[i]);
    co_resume(routine);
  }
  co_eventloop(
      co_get_epoll_ct(), [](void*) { return answered == clients ? -1 : 0; }, nullptr);
}
