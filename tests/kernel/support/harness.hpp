// What the tests of the kernel have in common. main.cpp gives each test a process of its own.
#pragma once

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <string>
#include <tuple>

#include <weft/weft.hpp>

#include "kernel/support/taps.hpp"

namespace harness {

using namespace std::chrono_literals;
using weft::AtEnd;

inline int setting(const char* name, int otherwise) {
  const char* text = std::getenv(name);
  return text ? std::atoi(text) : otherwise;
}

/// Call before the kernel first looks at the clock.
inline void use_virtual_clock() { setenv("WEFT_CLOCK", "virtual", 1); }

inline std::chrono::nanoseconds time_now() { return weft::Clock::now().time_since_epoch(); }

/// 0, or the errno code.
inline int code(weft::Status status) { return status.error().code; }

inline int status_of(pid_t child) {
  int status = -1;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

inline int open_descriptors() {
  int count = 0;
  for (int fd = 0; fd < 256; ++fd) count += fcntl(fd, F_GETFD) >= 0 ? 1 : 0;
  return count;
}

/// What must be the same again once the kernel has given everything back.
inline std::tuple<long, long, int> resources() {
  return {taps::live_blocks(), taps::mapped_bytes(), open_descriptors()};
}

inline auto resources_at_start() {
  taps::forget_blocks();
  return resources();
}

/// Two connected sockets.
struct Ends {
  weft::Socket near, far;
};

inline Ends unix_ends(int type = SOCK_STREAM) {
  int fds[2] = {-1, -1};
  socketpair(AF_UNIX, type, 0, fds);
  return {weft::Socket(weft::File::adopt(fds[0]).value()),
          weft::Socket(weft::File::adopt(fds[1]).value())};
}

inline weft::Socket listen_on_loopback() {
  return weft::Socket::listen(weft::Address::loopback()).value();
}

inline Ends tcp_ends() {
  weft::Socket listener = listen_on_loopback();
  weft::Socket near = weft::Socket::connect(listener.local_address()).value();
  return {std::move(near), listener.accept().value()};
}

/// What one read gives, or the name of its error.
inline std::string read_text(weft::File& file, weft::Timeout timeout = weft::forever,
                             std::size_t most = 100) {
  std::string text(most, '\0');
  const weft::Result<std::size_t> got = file.read(text, timeout);
  return got ? text.substr(0, *got) : strerrorname_np(got.error().code);
}

/// Bytes in which any loss, repeat or swap shows.
inline std::string pattern(std::size_t size) {
  std::string bytes(size, '\0');
  for (std::size_t i = 0; i < size; ++i) bytes[i] = static_cast<char>(i % 251);
  return bytes;
}

/// Calls `handler` from a signal, every `period`, until destroyed. System calls are not restarted.
class SignalStorm {
 public:
  SignalStorm(std::chrono::nanoseconds period, void (*handler)(int)) {
    struct sigaction action = {};
    action.sa_handler = handler;
    sigaction(SIGUSR1, &action, nullptr);
    sigevent event = {};
    event.sigev_notify = SIGEV_SIGNAL;
    event.sigev_signo = SIGUSR1;
    timer_create(CLOCK_MONOTONIC, &event, &timer_);
    const itimerspec times = {{0, period.count()}, {0, period.count()}};
    timer_settime(timer_, 0, &times, nullptr);
  }
  SignalStorm(const SignalStorm&) = delete;
  ~SignalStorm() { timer_delete(timer_); }

 private:
  timer_t timer_{};
};

/// Runs a function when its last copy is destroyed: something for a lambda to capture.
template <class Function>
std::shared_ptr<void> on_release(Function function) {
  return {nullptr, [function](void*) { function(); }};
}

}  // namespace harness
