// A thread for each connection, from a pool that grows and shrinks. It knows no protocol.
#pragma once

#include <deque>
#include <functional>
#include <list>

#include "common/deadline.hpp"

struct Client {
  weft::Socket socket;
  weft::Address address;
  bool idle = false;      // Set by the handler while closing the connection would lose nothing.
  bool stopping = false;  // Set by the server: finish what was begun, and begin no more.
};

struct PoolSize {
  std::size_t min = 4;       // Threads that stay when there is nothing to do.
  std::size_t max = 10'000;  // Past this, new connections wait in the listener's backlog.
};

// "MIN:MAX". Throws if it is not.
PoolSize parse_pool_size(std::string_view text);

class Server {
 public:
  // Serves one connection. It must return when a wait is interrupted.
  using Handler = std::function<void(Client&)>;

  // Starts serving. The threads are called `name`.
  Server(std::string name, weft::Socket listener, PoolSize size, Handler handler);
  ~Server() { stop(Milliseconds(0)); }

  // Stops accepting, gives busy clients `grace` to finish, and returns when every thread has ended.
  void stop(Milliseconds grace);

 private:
  struct Seat {
    Client client;
    weft::Thread* thread = nullptr;
  };

  void accept_clients();
  weft::Status accept_one();
  weft::Status add_thread();
  void work();
  void serve_next();
  void close_seats(bool busy_too);

  const std::string name_;
  weft::Socket listener_;
  const PoolSize size_;
  const Handler handler_;

  // No mutex guards these: no other thread runs until this one waits.
  std::deque<Client> accepted_;  // not yet taken by a thread
  std::list<Seat> seats_;        // being served
  std::size_t threads_ = 0;
  bool stopping_ = false;
  weft::Condition client_came_, client_left_;
  weft::Task<> acceptor_;
};
