// Step 09: epoll. Two readers wait on a socket each, and a sender writes to them now and then.
//
//   step09         a reader with nothing to read parks until epoll reports its socket
//   step09 block   a reader just calls read, which is all that step 08 allows
#include <sys/socket.h>
#include <unistd.h>

#include <cstdio>
#include <string>
#include <string_view>

#include <weft/poll/poller.hpp>
#include <weft/task/task.hpp>

using namespace std::chrono_literals;

// Two connected sockets: what is written to `in` can be read from `out`.
struct Line {
  int in;
  int out;
};

const weft::Clock::time_point start = weft::Clock::now();

void say(const std::string& what) {
  std::printf("%3d ms  %-6s  %s\n", static_cast<int>((weft::Clock::now() - start) / 1ms),
              weft::name_of(weft::this_thread()), what.c_str());
}

Line open_line(int flags) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | flags, 0, ends) != 0) {
    weft::panic("socketpair: %s", weft::Error{errno}.message().c_str());
  }
  return {ends[0], ends[1]};
}

void send_text(Line line, const std::string& text) {
  const bool sent = write(line.in, text.data(), text.size()) == std::ssize(text);
  say(sent ? "sent " + text : "could not send " + text);
}

void sender(Line to_ann, Line to_bob) {
  weft::sleep_for(10ms);
  send_text(to_bob, "ping");
  weft::sleep_for(10ms);
  send_text(to_ann, "ticktock");
}

// Reads four bytes at a time, until the line has been silent for 30 ms.
void reader(int fd) {
  const pollfd wanted = {fd, POLLIN, 0};
  const weft::Identity identity = weft::new_identity();
  for (;;) {
    char buffer[4];
    const ssize_t got = read(fd, buffer, sizeof buffer);
    if (got > 0) {
      say("read " + std::string(buffer, got));
      continue;
    }
    if (got == 0 || errno != EAGAIN) break;
    say("EAGAIN, so parks");
    const weft::Nanos deadline = weft::Timeout(30ms).deadline();
    const weft::Status woken = weft::wait_for_descriptors({&wanted, 1}, identity, deadline);
    if (!woken) {
      say(woken.timed_out() ? "timed out" : woken.error().message());
      break;
    }
  }
  weft::forget_descriptor(fd);
}

void blocking_reader(int fd) {
  const timeval patience = {.tv_sec = 0, .tv_usec = 100'000};  // or the program would never end
  setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  char buffer[4];
  say("calls read");
  const ssize_t got = read(fd, buffer, sizeof buffer);
  say(got > 0 ? "read " + std::string(buffer, got) : "gave up: nothing came");
}

int main(int argc, char** argv) {
  const bool block = argc == 2 && std::string_view(argv[1]) == "block";
  if (argc > 1 && !block) {
    std::fputs("usage: step09 [block]\n", stderr);
    return 2;
  }
  const Line to_ann = open_line(block ? 0 : SOCK_NONBLOCK);
  const Line to_bob = open_line(block ? 0 : SOCK_NONBLOCK);
  void (*const receive)(int) = block ? blocking_reader : reader;

  const weft::Task sending = weft::spawn("sender", [&] { sender(to_ann, to_bob); });
  const weft::Task ann = weft::spawn("ann", [&] { receive(to_ann.out); });
  const weft::Task bob = weft::spawn("bob", [&] { receive(to_bob.out); });
}
