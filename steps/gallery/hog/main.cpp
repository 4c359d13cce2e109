// One thread has a heartbeat every 10 ms while another counts primes.
#include <cstdio>

#include <weft/task/launch.hpp>
#include <weft/timer/wait.hpp>

using namespace std::chrono_literals;

int beats = 0;
bool finished = false;

void heart() {
  for (; !finished; ++beats) weft::sleep_for(10ms);
}

bool is_prime(int number) {
  for (int divisor = 2; divisor * divisor <= number; ++divisor) {
    if (number % divisor == 0) return false;
  }
  return true;
}

void counter() {
  int primes = 0;
  for (int number = 2; number < 500'000; ++number) {
    if (is_prime(number)) ++primes;
  }
  std::printf("%d primes; heartbeats meanwhile: %d\n", primes, beats);
  finished = true;
}

int main() {
  weft::launch("heart", heart);
  weft::launch("counter", counter);
  weft::exit_thread();
}
