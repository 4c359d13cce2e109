// A program for test_trace.py to trace. Its arguments are steps, done in order.
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <thread>

#include <weft/weft.hpp>

using namespace std::chrono_literals;

namespace {

long disk_space = LONG_MAX;

void use_each_kind_of_wait() {
  weft::Pipe pipe = weft::make_pipe().value();
  const weft::Task writer = weft::spawn("writer", [&] {
    weft::sleep_for(1ms);
    pipe.writer.write("x");
  });
  char byte = 0;
  pipe.reader.read({&byte, 1}).value();
}

// Marks 0, 1, 2 and so on, among two threads that take turns and one that stays asleep.
void count_to(long limit) {
  weft::Thread& sleeper = weft::launch("a sleeper with a long name", [] { weft::sleep_for(1h); });
  long next = 0;
  const auto count = [&] {
    while (next < limit) weft::mark(std::to_string(next++)), weft::yield();
  };
  weft::Task even = weft::spawn("even", count), odd = weft::spawn("odd", count);
  even.join();
  odd.join();
  weft::interrupt(sleeper);
}

void launch_sleepers(long count) {
  const weft::SharedStacks stacks(1);
  while (count-- > 0)
    weft::launch({.name = "sleeper", .shared = stacks}, [] { weft::sleep_for(1h); });
}

// As a daemon does. The file then has whatever number the trace had.
void close_everything_and_open(const char* path) {
  closefrom(3);
  const int fd = open(path, O_RDWR | O_CREAT, 0600);
  for (int copy = fd + 1; copy < 10; ++copy) dup2(fd, copy);
}

// The child does the steps up to `end`; the parent waits for it, and does those after.
char** fork_at(char** step) {
  std::fflush(stdout);
  if (fork() == 0) return step;
  wait(nullptr);
  while (*step != std::string_view("end")) ++step;
  return step;
}

}  // namespace

// A disk that fills up, which an ordinary user cannot mount.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" int __real_posix_fallocate(int fd, off_t start, off_t size);
extern "C" [[gnu::used]] int __wrap_posix_fallocate(int fd, off_t start, off_t size) {
  return start + size > disk_space ? ENOSPC : __real_posix_fallocate(fd, start, size);
}
// NOLINTEND(bugprone-reserved-identifier)

int main(int /*argc*/, char** argv) {
  for (char** step = argv + 1; *step; ++step) {
    const std::string_view word = *step;
    const auto number = [&] { return std::atol(*++step); };
    if (word == "mark") {
      weft::mark(*++step);
    } else if (word == "waits") {
      use_each_kind_of_wait();
    } else if (word == "count") {
      count_to(number());
    } else if (word == "sleepers") {
      launch_sleepers(number());
    } else if (word == "raise") {
      weft::spawn([signal = number()] { std::raise(static_cast<int>(signal)); }).join();
    } else if (word == "print") {
      std::puts(*++step);
      std::fflush(stdout);
    } else if (word == "pause") {
      std::getchar();
    } else if (word == "fork") {
      step = fork_at(step);
    } else if (word == "end") {
      break;
    } else if (word == "detach") {
      if (fork() != 0) break;
    } else if (word == "exec") {
      *step = argv[0];
      return execv(argv[0], step);
    } else if (word == "os-thread") {
      std::thread([text = *++step] { weft::mark(text); }).join();
    } else if (word == "stop") {
      weft::stop().check();
    } else if (word == "chdir") {
      if (chdir(*++step) != 0) return 1;
    } else if (word == "close-all") {
      close_everything_and_open(*++step);
    } else if (word == "disk") {
      disk_space = number();
    } else if (word == "file-limit") {
      const auto size = static_cast<rlim_t>(number());
      const rlimit limit = {size, size};
      setrlimit(RLIMIT_FSIZE, &limit);
    } else {
      return 2;
    }
  }
}
