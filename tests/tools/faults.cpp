// One small program for each thing that `weft report` should find, and one where it should not.
// The tests find lines by the comments at their ends.
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <ctime>
#include <map>
#include <string_view>
#include <vector>

#include <weft/weft.hpp>

using namespace std::chrono_literals;

namespace {

void healthy() {
  weft::Pipe pipe = weft::make_pipe().value();
  weft::Mutex mutex;
  weft::Condition received;
  weft::Task producer = weft::spawn("producer", [&] {
    for (int i = 0; i < 3; ++i) {
      weft::sleep_for(2ms);
      const weft::Lock lock(mutex);
      pipe.writer.write("x");
      received.wait();
    }
  });
  weft::Task consumer = weft::spawn("consumer", [&] {
    char byte[1];
    for (int i = 0; i < 3; ++i) {
      pipe.reader.read(byte).value();
      weft::mark("got a byte");
      received.signal();
    }
  });
  producer.join();  // healthy join
}

// `stall` keeps the processor while a ticker wants it.
void hog(void (*stall)()) {
  const weft::Task ticker = weft::spawn("ticker", [] { weft::sleep_for(5ms); });
  const weft::Task culprit = weft::spawn("culprit", [=] {
    weft::mark("about to stall");
    stall();
    weft::sleep_for(1ms);  // after the stall
  });
}

void compute() {
  const std::clock_t start = std::clock();
  while (std::clock() - start < CLOCKS_PER_SEC * 7 / 100) {
  }
}

void deadlock() {
  weft::Mutex fork;
  weft::Mutex knife;
  const auto eat = [](weft::Mutex& first, weft::Mutex& second) {
    const weft::Lock one(first);
    weft::sleep_for(1ms);
    const weft::Lock other(second);  // second lock
  };
  const weft::Task left = weft::spawn("left", [&] { eat(fork, knife); });
  const weft::Task right = weft::spawn("right", [&] { eat(knife, fork); });
}

void contention() {
  weft::Mutex log;
  std::vector<weft::Task<>> writers(3);
  for (weft::Task<>& writer : writers) {
    writer = weft::spawn("writer", [&] {
      for (int line = 0; line < 4; ++line) {
        const weft::Lock lock(log);  // contended lock
        weft::sleep_for(5ms);
      }
    });
  }
}

void never_joined() {
  const auto work = [](void* /*unused*/) -> void* { return nullptr; };
  weft::create_thread(work, nullptr, weft::Role::joinable, {.name = "orphan"}).value();  // orphan
  weft::sleep_for(1ms);
}

// A program to look at while it is stuck, and after it is killed.
void hangs() {
  const weft::Task ticker = weft::spawn("ticker", [] { weft::sleep_for(1ms); });
  weft::yield();
  close(STDOUT_FILENO);  // tells the test that it has got this far
  sleep(60);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string_view, void (*)()> programs = {
      {"healthy", healthy},
      {"computes", [] { hog(compute); }},
      {"blocks", [] { hog([] { usleep(70'000); }); }},
      {"deadlock", deadlock},
      {"contention", contention},
      {"never-joined", never_joined},
      {"hangs", hangs},
  };
  if (argc != 2 || !programs.contains(argv[1])) return EXIT_FAILURE;
  programs.find(argv[1])->second();
}
