// Step 06: the run queue. Three guests wait for a cook.
//
//   step06        a waiting guest parks, and the cook wakes it
//   step06 spin   a waiting guest yields and looks again, which is all that step 02 allows
#include <cinttypes>
#include <cstdio>
#include <string_view>

#include <weft/task/launch.hpp>

struct Order {
  const char* name;
  bool ready = false;
  weft::Thread* guest = nullptr;
};

bool spin = false;

void say(const char* what) {
  std::printf("%-4s %-14s run queue:", weft::name_of(weft::this_thread()), what);
  int shown = 0;
  for (const weft::Thread& thread : weft::scheduler.run_queue) {
    if (++shown > 8) break;  // a mistake in the exercise can tie the queue in a loop
    std::printf(" %s", weft::name_of(thread));
  }
  std::puts(weft::scheduler.run_queue.empty() ? " empty" : "");
}

void guest(const Order& order) {
  say("waits");
  while (!order.ready) {
    if (spin) {
      weft::yield();
    } else {
      weft::park();
    }
  }
  say("eats");
}

// A dish takes three stirs, and a polite cook lets others run after each.
void cook(Order& order) {
  for (int stir = 0; stir < 3; ++stir) weft::yield();
  order.ready = true;
  weft::wake(*order.guest);  // does nothing to a guest that is not parked
  say("served a dish");
}

int main(int argc, char** argv) {
  spin = argc == 2 && std::string_view(argv[1]) == "spin";
  if (argc > 1 && !spin) {
    std::fputs("usage: step06 [spin]\n", stderr);
    return 2;
  }

  Order orders[] = {{"ann"}, {"bob"}, {"cy"}};
  for (Order& order : orders) {
    order.guest = &weft::launch(order.name, [&order] { guest(order); });
  }
  say("opens");

  cook(orders[2]);
  cook(orders[0]);
  cook(orders[1]);
  weft::yield();  // the last guest has yet to eat
  std::printf("%" PRIu64 " switches\n", weft::scheduler.switches);
}
