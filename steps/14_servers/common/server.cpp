#include "common/server.hpp"

#include <netinet/tcp.h>

#include "common/command.hpp"
#include "common/log.hpp"

PoolSize parse_pool_size(std::string_view text) {
  constexpr int most = 1'000'000;
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) throw std::runtime_error(quote(text) + " is not MIN:MAX");
  const int min = parse_number(text.substr(0, colon), 0, most);
  const int max = parse_number(text.substr(colon + 1), std::max(min, 1), most);
  return {static_cast<std::size_t>(min), static_cast<std::size_t>(max)};
}

Server::Server(std::string name, weft::Socket listener, PoolSize size, Handler handler)
    : name_(std::move(name)),
      listener_(std::move(listener)),
      size_(size),
      handler_(std::move(handler)) {
  const int on = 1;  // Accepted sockets inherit this: send each reply at once, however short.
  setsockopt(listener_.fd(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  acceptor_ = weft::spawn(name_ + " accept", [this] { accept_clients(); });
}

void Server::accept_clients() {
  while (threads_ < size_.min && add_thread()) continue;
  const auto has_room = [this] { return accepted_.size() + seats_.size() < size_.max; };
  Deadline quiet(Milliseconds(0));
  while (!stopping_ && client_left_.wait(has_room)) {
    const weft::Status accepted = accept_one();
    if (accepted || accepted.interrupted()) continue;
    if (quiet.passed()) {
      log_error("cannot accept: " + accepted.error().message());
      quiet = Deadline(Milliseconds(10'000));
    }
    // Out of descriptors or memory. To try again at once would fail at once, without parking, so
    // the threads that could free some would never run.
    client_left_.wait(Milliseconds(100));
  }
}

weft::Status Server::accept_one() {
  Client client;
  socklen_t size = sizeof client.address;
  weft::Result<weft::Socket> socket =
      listener_.accept(&client.address.any, &size, SOCK_CLOEXEC, weft::forever, weft::here());
  if (!socket) return socket.error();
  client.socket = std::move(*socket);
  if (threads_ <= accepted_.size() + seats_.size()) {  // none is spare
    if (const weft::Status added = add_thread(); !added) return added;
  }
  client_came_.signal();
  return weft::allocating([&] { accepted_.push_back(std::move(client)); });
}

weft::Status Server::add_thread() {
  const weft::Result<weft::Thread*> thread =
      weft::create_thread([this] { work(); }, weft::Role::detached, {.name = name_}, weft::here());
  if (thread) ++threads_;
  return thread.error();
}

// The life of a thread in the pool.
void Server::work() {
  for (;;) {
    if (!accepted_.empty()) {
      serve_next();
    } else if (stopping_ || threads_ > size_.min) {
      break;
    } else {
      client_came_.wait();
    }
  }
  --threads_;
  client_left_.broadcast();
}

void Server::serve_next() {
  std::list<Seat>::iterator seat = seats_.end();
  Client client = std::move(accepted_.front());
  accepted_.pop_front();
  try {
    seat = seats_.insert(seats_.end(), {std::move(client), &weft::this_thread()});
    seat->client.stopping = stopping_;
    handler_(seat->client);
  } catch (const std::exception& error) {  // costs one connection, not all of them
    log_error(std::string("dropped a connection: ") + error.what());
  }
  if (seat != seats_.end()) seats_.erase(seat);
  client_left_.broadcast();
}

void Server::stop(Milliseconds grace) {
  if (std::exchange(stopping_, true)) return;
  acceptor_.interrupt();
  acceptor_.join();
  listener_.close();
  client_came_.broadcast();

  const auto all_ended = [this] { return threads_ == 0; };
  close_seats(false);
  client_left_.wait(all_ended, grace);
  accepted_.clear();
  close_seats(true);
  while (!all_ended()) client_left_.wait();
}

void Server::close_seats(bool busy_too) {
  for (Seat& seat : seats_) {
    seat.client.stopping = true;
    if (seat.client.idle || busy_too) weft::interrupt(*seat.thread);
  }
}
