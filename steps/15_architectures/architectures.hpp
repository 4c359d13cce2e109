// Four ways to serve many connections. Each function serves `listener` until its process is killed.
#pragma once

#include <array>
#include <vector>

#include <weft/net/address.hpp>

#include "conversation.hpp"

void serve_with_processes(int listener, Terms terms);
void serve_with_kernel_threads(int listener, Terms terms);
void serve_with_callbacks(int listener, Terms terms);
void serve_with_state_threads(int listener, Terms terms);

struct Architecture {
  std::string_view name;
  void (*serve)(int listener, Terms terms);
  bool uses_one_core;  // so that it takes a copy for each core to use them all
};

inline constexpr std::array<Architecture, 4> architectures = {{
    {"processes", serve_with_processes, false},
    {"kernel-threads", serve_with_kernel_threads, false},
    {"callbacks", serve_with_callbacks, true},
    {"state-threads", serve_with_state_threads, true},
}};

// Throws if there is none of that name.
const Architecture& find_architecture(std::string_view name);

// How long to leave the listener alone when there are no descriptors or no memory for a client.
inline constexpr std::chrono::milliseconds accept_pause{100};

// An architecture at work in child processes, for as long as this object lives.
class Running {
 public:
  Running(const Architecture& architecture, weft::Address address, int cores, Terms terms);
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;
  ~Running();

  [[nodiscard]] const weft::Address& address() const { return address_; }

 private:
  weft::Address address_;
  std::vector<pid_t> children_;
};
