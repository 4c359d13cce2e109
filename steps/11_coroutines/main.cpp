// Step 11: coroutines and shared stacks.
//
//   step11           two counting coroutines on one stack
//   step11 trap      a pointer to a local of a coroutine that has been evicted
//   step11 private   the memory and switching time of private stacks (measure.cpp)
//   step11 shared    the same for a shared stack
#include <cstdio>
#include <string_view>

#include <weft/coro/coroutine.hpp>
#include <weft/coro/shared_stacks.hpp>

#include "measure.hpp"

struct Report {
  int value = 0;
  const int* address = nullptr;
};

// Counts for ever, one step for each resume, and reports the count and where it is kept.
void count_from(int first, Report& report) {
  for (int count = first;; ++count) {
    report = {count, &count};
    weft::suspend();
  }
}

struct Counter {
  Counter(const char* name, int first, const weft::SharedStacks& stacks)
      : coroutine({.name = name, .shared = stacks}, [this, first] { count_from(first, report); }) {}

  void step() {
    coroutine.resume();
    std::printf("%-4s has %3d at %p\n", weft::name_of(coroutine.thread()), report.value,
                static_cast<const void*>(report.address));
  }

  Report report;
  weft::Coroutine coroutine;
};

void take_turns(Counter& low, Counter& high) {
  low.step();
  high.step();
  low.step();
  low.step();
  high.step();
  std::puts(low.report.address == high.report.address ? "one address, two variables"
                                                      : "two addresses");
}

void trap(Counter& low, Counter& high) {
  low.coroutine.resume();
  const int* lows_count = low.report.address;
  std::printf("low's count is %d\n", *lows_count);
  high.coroutine.resume();
  std::printf("low has not run, and its count is %d\n", *lows_count);
}

int main(int argc, char** argv) {
  const std::string_view mode = argc > 1 ? argv[1] : "";
  const weft::SharedStacks stacks(1);
  if (mode.empty() || mode == "trap") {
    Counter low("low", 1, stacks);
    Counter high("high", 100, stacks);
    if (mode.empty()) {
      take_turns(low, high);
    } else {
      trap(low, high);
    }
  } else if (mode == "private") {
    measure({});
  } else if (mode == "shared") {
    measure({.shared = stacks});
  } else {
    std::fputs("usage: step11 [trap|private|shared]\n", stderr);
    return 2;
  }
}
