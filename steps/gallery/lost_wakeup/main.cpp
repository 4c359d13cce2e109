// A cook rings a bell when the soup is ready, and a waiter listens for it.
#include <cstdio>

#include <weft/sync/condition.hpp>
#include <weft/task/launch.hpp>

weft::Condition bell;
bool soup_is_ready = false;

void cook() {
  soup_is_ready = true;
  weft::mark("rings");
  bell.signal();
  std::puts("cook: I rang");
}

void waiter() {
  bell.wait();
  std::puts("waiter: soup is served");
}

int main() {
  weft::launch("cook", cook);
  weft::launch("waiter", waiter);
  weft::exit_thread();
}
