// Weft's three interfaces behind one face, so that a test is written once and run through each.
#pragma once

#include <functional>
#include <vector>

#include "kernel/support/harness.hpp"

using Bodies = std::vector<std::function<void()>>;

struct Api {
  const char* name;
  /// Runs each body as a thread, in order, and returns when all have ended.
  void (*run)(const Bodies& bodies);
  void (*sleep)(int milliseconds);
  int (*poll)(pollfd* fds, int count, int milliseconds);
  /// Wakes the thread that is waiting in this call, if any, and then waits in it.
  void (*hand_over)();
  /// Wakes that thread, and does not wait.
  void (*signal)();
};

void PrintTo(const Api& api, std::ostream* out);

/// TEST_P(EachApi, ...) runs through weft.hpp, st.h and co_routine.h, and on shared stacks too.
class EachApi : public testing::TestWithParam<Api> {
 protected:
  const Api& api = GetParam();
};
