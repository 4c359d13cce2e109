// Three threads fly a probe, under strict priority. Two of them need its one data bus.
#include <cstdio>

#include <weft/policy/policy.hpp>
#include <weft/policy/work.hpp>
#include <weft/sync/condition.hpp>
#include <weft/sync/mutex.hpp>
#include <weft/task/launch.hpp>

using namespace std::chrono_literals;

constexpr int low = 0, middle = 1, high = 2;

weft::Mutex bus;
weft::Condition storm_seen;
bool storm = false;

void pilot() {
  while (!storm) storm_seen.wait();
  const weft::Lock lock(bus);
  weft::work(2ms);
  std::puts("pilot: turned away");
}

void radio() {
  while (!storm) storm_seen.wait();
  weft::work(100ms);
  std::puts("radio: told the base");
}

void weather() {
  bus.lock();
  storm = true;
  storm_seen.broadcast();
  weft::work(10ms);
  std::puts("weather: logged the storm");
  bus.unlock();
}

int main() {
  weft::set_policy("priority").check();
  weft::launch({.name = "pilot", .priority = high}, pilot);
  weft::launch({.name = "radio", .priority = middle}, radio);
  weft::launch({.name = "weather", .priority = low}, weather);
  weft::exit_thread();
}
