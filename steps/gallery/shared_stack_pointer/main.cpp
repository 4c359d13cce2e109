// A thread shows another where its order is. Both live on one shared stack.
#include <cstdio>
#include <memory>

#include <weft/coro/shared_stacks.hpp>
#include <weft/task/launch.hpp>

struct Order {
  int pizzas;
};
const Order* current_order = nullptr;

void customer() {
  const Order order = {2};
  current_order = &order;
  weft::yield();  // stays until the kitchen has read it
  std::printf("customer: I ordered %d\n", current_order->pizzas);
}

void kitchen() {
  volatile int oven[64];
  for (volatile int& shelf : oven) shelf = 250;
  std::printf("kitchen: baking %d\n", current_order->pizzas);
}

int main() {
  const weft::SharedStacks stacks(1);
  weft::launch({.name = "customer", .shared = stacks}, customer);
  weft::launch({.name = "kitchen", .shared = stacks}, kitchen);
  weft::exit_thread();
}
