// What a stack costs: memory for each waiting thread, and time for each switch.
#include "measure.hpp"

#include <alloca.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <string>

#include <weft/task/task.hpp>

namespace {

// The memory that the process has really touched, apart from its code, as Linux counts it.
long resident_bytes() {
  std::ifstream totals("/proc/self/smaps_rollup");
  for (std::string word; totals >> word;) {
    if (long kibibytes = 0; word == "Anonymous:" && totals >> kibibytes) return kibibytes * 1024;
  }
  weft::panic("cannot read /proc/self/smaps_rollup");
}

// Calls `function` with `depth` more bytes of the stack in use.
template <class Function>
void with_locals(std::size_t depth, Function function) {
  void* volatile locals = alloca(depth);  // volatile, or the optimiser would drop them
  std::memset(locals, 1, depth);
  function();
}

// The threads stay parked, so that the next measurement cannot reuse their memory.
long bytes_per_thread(const weft::Options& options, std::size_t depth) {
  constexpr int threads = 2000;
  const long before = resident_bytes();
  for (int i = 0; i < threads; ++i) {
    weft::launch(options, [depth] { with_locals(depth, [] { weft::park(); }); });
  }
  weft::yield();
  return (resident_bytes() - before) / threads;
}

// Two threads yield to each other. The best of several tries leaves out other programs' work.
long nanoseconds_per_switch(const weft::Options& options, std::size_t depth) {
  constexpr int turns = 1000;
  const auto player = [depth] {
    with_locals(depth, [] {
      for (int turn = 0; turn < turns; ++turn) weft::yield();
    });
  };
  auto best = std::chrono::nanoseconds::max();
  for (int attempt = 0; attempt < 10; ++attempt) {
    const auto start = std::chrono::steady_clock::now();
    weft::Task ping = weft::spawn(options, player);
    weft::Task pong = weft::spawn(options, player);
    ping.join();
    pong.join();
    best = std::min(best, std::chrono::steady_clock::now() - start);
  }
  return best.count() / (2 * turns);
}

}  // namespace

void measure(const weft::Options& options) {
  for (const std::size_t depth : {100, 4000, 32000}) {
    const long bytes = bytes_per_thread(options, depth);
    std::printf("%5zu bytes of locals: %5ld bytes a thread, %4ld ns a switch\n", depth, bytes,
                nanoseconds_per_switch(options, depth));
  }
}
