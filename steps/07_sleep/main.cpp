// Step 07: the idle thread and the sleep queue. Three bells ring at their own rates.
//
//   step07        a bell sleeps between rings
//   step07 spin   a bell yields until its time has come, which is all that step 06 allows
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <string_view>

#include <weft/task/launch.hpp>
#include <weft/timer/wait.hpp>

using std::chrono::milliseconds;

bool spin = false;
const weft::Clock::time_point start = weft::Clock::now();

int elapsed_ms() { return static_cast<int>((weft::Clock::now() - start) / milliseconds(1)); }

void spin_for(milliseconds length) {
  const weft::Clock::time_point deadline = weft::Clock::now() + length;
  while (weft::Clock::now() < deadline) weft::yield();
}

void bell(milliseconds period, int rings) {
  for (int ring = 0; ring < rings; ++ring) {
    if (spin) {
      spin_for(period);
    } else {
      weft::sleep_for(period);
    }
    std::printf("%3d ms  %s\n", elapsed_ms(), weft::name_of(weft::this_thread()));
  }
}

void print_cost() {
  std::printf("%" PRIu64 " switches\n", weft::scheduler.switches);
  if (weft::clock_is_virtual()) return;
  std::printf("%ld ms of processor time\n", std::clock() * 1000 / CLOCKS_PER_SEC);
}

int main(int argc, char** argv) {
  spin = argc == 2 && std::string_view(argv[1]) == "spin";
  if (argc > 1 && !spin) {
    std::fputs("usage: step07 [spin]\n", stderr);
    return 2;
  }
  if (spin && weft::clock_is_virtual()) {
    std::fputs("step07: spin needs WEFT_CLOCK=real; only a sleep moves virtual time\n", stderr);
    return 2;
  }

  weft::launch("ding", [] { bell(milliseconds(20), 3); });
  weft::launch("dong", [] { bell(milliseconds(30), 2); });
  weft::launch("gong", [] { bell(milliseconds(50), 2); });

  std::atexit(print_cost);
  weft::exit_thread();  // the program ends when the last bell does
}
