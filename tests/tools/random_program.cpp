// Usage: random_program SEED [STEPS]
//
// Threads and coroutines do random things. Before each, the thread prints the kernel's own queues
// as a line of JSON, and puts the line's number in the trace as a mark.
#include <poll.h>

#include <array>
#include <chrono>
#include <cstdlib>
#include <iostream>
#include <map>
#include <random>
#include <string>
#include <tuple>
#include <vector>

#include <weft/weft.hpp>

namespace {

class Program {
 public:
  Program(unsigned seed, int steps) : chance_(seed), steps_left_(steps) {
    for (weft::Pipe& pipe : pipes_) pipe = weft::make_pipe().value();
  }

  // NOLINTNEXTLINE(misc-no-recursion): a thread starts others, which do the same
  void work(int actions) {
    std::vector<weft::Task<>> children;
    for (; actions > 0 && steps_left_ > 0; --actions) {
      show_queues();
      const unsigned choice = below(16);
      if (choice < 3 && threads().size() < most_threads) {
        const weft::Options options{.name = "worker", .shared = choice == 0 ? stacks_ : no_stacks_};
        children.push_back(weft::spawn(options, [this] { work(static_cast<int>(below(25))); }));
      } else if (choice == 3 && !children.empty()) {
        children.back().join();
        children.pop_back();
      } else if (choice == 4 && !children.empty() && children.back().done()) {
        children.back().detach();
        children.pop_back();
      } else if (choice == 5) {
        run_coroutine();
      } else if (choice == 6) {
        const weft::Lock lock(mutex_);
        wait();
      } else if (choice < 11) {
        wake_someone();
      } else {
        wait();
      }
    }
  }

 private:
  static constexpr std::size_t most_threads = 8;

  unsigned below(std::size_t limit) { return chance_() % limit; }
  weft::Timeout soon() { return std::chrono::microseconds(1 + below(300)); }

  static std::vector<weft::Thread*> threads() {
    std::vector<weft::Thread*> all;
    for (weft::Thread& thread : weft::scheduler.all) {
      if (thread.id != weft::idle_id) all.push_back(&thread);
    }
    return all;
  }

  // Every wait here has a timeout, so the program always ends.
  void wait() {
    std::vector<int>& watched = watched_[weft::this_thread().id];
    weft::File& pipe = pipes_.at(below(2)).reader;
    char bytes[64];
    std::array<pollfd, 2> both{
        {{pipes_[0].reader.fd(), POLLIN, 0}, {pipes_[1].reader.fd(), POLLIN, 0}}};
    switch (below(6)) {
      case 0: weft::yield(); break;
      case 1: weft::sleep_for(soon()); break;
      case 2: weft::sleep_for(std::chrono::seconds(0)); break;
      case 3: conditions_.at(below(2)).wait(soon()); break;
      case 4:
        watched = {pipe.fd()};
        std::ignore = pipe.read(bytes, soon());
        break;
      default: watched = {both[0].fd, both[1].fd}; std::ignore = weft::poll(both, soon());
    }
  }

  void wake_someone() {
    const std::vector<weft::Thread*> all = threads();
    switch (below(5)) {
      case 0: conditions_.at(below(2)).signal(); break;
      case 1: conditions_.at(below(2)).broadcast(); break;
      case 2: pipes_.at(below(2)).writer.write("x"); break;
      default: weft::interrupt(*all[below(all.size())]);
    }
  }

  // It is destroyed wherever it has got to: not started, suspended, blocked or finished.
  void run_coroutine() {
    weft::Coroutine coroutine({.shared = below(2) == 0 ? stacks_ : no_stacks_}, [this] {
      for (unsigned rounds = below(3); rounds > 0; --rounds) {
        show_queues();
        if (below(2) == 0) wait();
        weft::suspend();
      }
    });
    for (unsigned resumes = below(4); resumes > 0; --resumes) {
      coroutine.resume();
      show_queues();
    }
  }

  void show_queues() {
    const std::string step = std::to_string(--steps_left_);
    weft::mark(step);
    std::cout << R"({"step":")" << step << R"(","running":)" << weft::this_thread().id
              << R"(,"run_queue":[)";
    const char* comma = "";
    for (const weft::Thread& thread : weft::scheduler.run_queue) {
      if (!weft::is_resuming(thread)) std::cout << std::exchange(comma, ",") << thread.id;
    }
    std::cout << R"(],"threads":[)";
    comma = "";
    for (const weft::Thread* thread : threads()) {
      std::cout << std::exchange(comma, ",");
      show_thread(*thread);
    }
    std::cout << "]}\n";
  }

  void show_thread(const weft::Thread& thread) {
    const weft::State state = weft::is_resuming(thread) ? weft::State::parked : thread.state;
    std::cout << R"({"id":)" << thread.id << R"(,"state":)" << static_cast<int>(state)
              << R"(,"reason":)" << static_cast<int>(thread.why.reason);
    const auto* timer = thread.attachments.find<weft::Timer>();
    if (timer && timer->due.deadline != weft::never) {
      std::cout << R"(,"due":[)" << timer->due.deadline << ',' << timer->due.order << ']';
    }
    std::cout << R"(,"descriptors":[)";
    const char* comma = "";
    if (thread.why.reason == weft::Reason::read || thread.why.reason == weft::Reason::poll) {
      for (const int fd : watched_[thread.id]) {
        if (weft::has_waiters(fd)) std::cout << std::exchange(comma, ",") << fd;
      }
    }
    std::cout << "]}";
  }

  std::mt19937 chance_;
  int steps_left_;
  weft::Mutex mutex_;
  std::array<weft::Condition, 2> conditions_;
  std::array<weft::Pipe, 2> pipes_;
  weft::SharedStacks stacks_{2};
  weft::SharedStacks no_stacks_;
  std::map<weft::ThreadId, std::vector<int>> watched_;  // what each last asked the poller for
};

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): failing to start should end the program
int main(int argc, char** argv) {
  if (argc < 2) return EXIT_FAILURE;
  const int steps = argc > 2 ? std::stoi(argv[2]) : 250;
  Program(std::stoul(argv[1]), steps).work(steps);
}
