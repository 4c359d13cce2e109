// Step 16: who runs next? Each set of jobs runs under the policy that WEFT_POLICY names, or else
// under this step's own, in shortest.hpp.
//
//   step16           a long job, and two shorter ones just behind it
//   step16 equal     three jobs of one length, and what the switches between them cost
//   step16 desk      an editor that mostly waits, and two jobs that only compute
//   step16 lock      an urgent job needs a mutex that the least urgent holds
//   step16 lend      the same, with priority inheritance
#include <cstdlib>
#include <ctime>
#include <string_view>

#include "jobs.hpp"
#include "lending_mutex.hpp"

using namespace std::chrono_literals;

void convoy() {
  // name, arrival, length
  run_jobs({{"film", 0ms, 50ms}, {"photo", 4ms, 20ms}, {"mail", 8ms, 5ms}});
}

void equal() {
  const std::clock_t before = std::clock();
  run_jobs({{"ann", 0ms, 30ms}, {"bob", 0ms, 30ms}, {"cy", 0ms, 30ms}});
  std::printf("%llu switches", static_cast<unsigned long long>(weft::scheduler.switches));
  if (!weft::clock_is_virtual()) {
    std::printf(", %.1f ms of processor time",
                1000.0 * static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC);
  }
  std::puts("");
}

// Each key takes 1 ms to show, and the typist takes 9 ms to press the next.
void edit(milliseconds length) {
  weft::work(1ms);
  for (milliseconds done = 1ms; done < length; done += 1ms) {
    weft::sleep_for(9ms);
    weft::work(1ms);
  }
}

void desk() {
  // name, arrival, length, priority, what it does
  run_jobs({{"editor", 0ms, 6ms, 2, edit}, {"film", 0ms, 90ms, 1}, {"backup", 0ms, 40ms, 0}});
}

weft::Mutex bus;
LendingMutex lending_bus;

void use_bus(milliseconds length) {
  const weft::Lock lock(bus);
  weft::work(length);
}

void use_lending_bus(milliseconds length) {
  lending_bus.lock();
  weft::work(length);
  lending_bus.unlock();
}

void rover(void (*with_bus)(milliseconds)) {
  run_jobs({{"weather", 0ms, 10ms, 0, with_bus},
            {"pilot", 2ms, 2ms, 2, with_bus},
            {"radio", 4ms, 50ms, 1}});
}

int main(int argc, char** argv) {
  const char* named = std::getenv("WEFT_POLICY");
  if (!named || !*named) weft::set_policy(std::make_unique<Shortest>()).check();

  const std::string_view mode = argc > 1 ? argv[1] : "";
  if (mode.empty()) {
    convoy();
  } else if (mode == "equal") {
    equal();
  } else if (mode == "desk") {
    desk();
  } else if (mode == "lock") {
    rover(use_bus);
  } else if (mode == "lend") {
    rover(use_lending_bus);
  } else {
    std::fputs("usage: step16 [equal|desk|lock|lend]\n", stderr);
    return 2;
  }
}
