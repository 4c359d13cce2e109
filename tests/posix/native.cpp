// A program on Weft's own API. With `bug`, it counts on its threads starting in order.
#include <cstdlib>
#include <cstring>

#include <weft/weft.hpp>

int main(int /*count*/, char** arguments) {
  const bool has_bug = std::strcmp(arguments[1], "bug") == 0;
  bool is_open = false;
  weft::Condition opened;
  const weft::Task opener = weft::spawn("opener", [&] {
    is_open = true;
    opened.broadcast();
  });
  const weft::Task guest = weft::spawn("guest", [&] {
    if (!has_bug) opened.wait([&] { return is_open; });
    if (!is_open) std::abort();
  });
  weft::work(std::chrono::milliseconds(1));
  // No schedule may come between a coroutine and its resumer.
  int resumed = 0;
  weft::Coroutine counter([&] {
    while (++resumed) weft::suspend();
  });
  for (int turn = 1; turn <= 3; ++turn) {
    counter.resume();
    if (resumed != turn) return 3;
    weft::yield();
  }
}
