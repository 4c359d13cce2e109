// One thread ticks every 10 ms while another takes a nap of 100.
#include <unistd.h>

#include <cstdio>

#include <weft/task/launch.hpp>
#include <weft/timer/wait.hpp>

using namespace std::chrono_literals;

int ticks = 0;
bool finished = false;

void ticker() {
  for (; !finished; ++ticks) weft::sleep_for(10ms);
}

void napper() {
  usleep(100'000);
  std::printf("ticks during the nap: %d\n", ticks);
  finished = true;
}

int main() {
  weft::launch("ticker", ticker);
  weft::launch("napper", napper);
  weft::exit_thread();
}
