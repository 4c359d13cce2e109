// Step 04: the same switch in two halves, save and restore, as State Threads does it.
#include <cstdint>
#include <cstdio>

#include <weft/trace/trace.hpp>

using Slot = std::uintptr_t;

// A place in a running program. It mirrors the files asm/jump_*.S.
struct Buffer {
  Slot* sp;
  void (*pc)();        // where to go on
  Slot registers[19];  // x86-64 uses the first six
};

extern "C" {
// Fills the buffer and returns 0. Returns again, with 1, whenever the buffer is restored.
[[gnu::returns_twice]] int weft_save(Buffer* buffer);
[[noreturn]] void weft_restore(const Buffer* buffer);
}

// Thread 1 is main, which has a stack already. There is no thread 0.
constexpr int stack_slots = 8192;
alignas(16) Slot stacks[4][stack_slots];
Buffer buffers[4];
int current = 1;

namespace trace = weft::trace;  // only for drawing the timeline
int switches = 0;

void return_twice() {
  Buffer here;
  const int result = weft_save(&here);
  printf("weft_save returned %d\n", result);
  if (result == 0) weft_restore(&here);
}

// Saves the running thread in `from` and goes on from `to`.
void swap_buffers(Buffer* from, const Buffer* to) {
  if (weft_save(from) == 0) weft_restore(to);
}

void switch_to(int next) {
  trace::record(trace::Kind::switch_to, current, next, ++switches);
  const int previous = current;
  current = next;
  swap_buffers(&buffers[previous], &buffers[next]);
}

// A buffer that nobody saved: restoring it starts `function` on the stack below `top`.
Buffer first_buffer(Slot* top, void (*function)()) {
#if defined(__x86_64__)
  *--top = 0;  // where `function` would return to: nowhere
#endif
  return {top, function, {}};
}

void ping() {
  for (int round = 1; round <= 2; ++round) {
    printf("ping %d\n", round);
    switch_to(3);
  }
  switch_to(1);
}

void pong() {
  for (int round = 100;; round += 100) {
    printf("    pong %d\n", round);
    switch_to(2);
  }
}

int main() {
  trace::record_text(trace::Kind::name, 1, "main");
  trace::record_text(trace::Kind::name, 2, "ping");
  trace::record_text(trace::Kind::name, 3, "pong");

  return_twice();
  buffers[2] = first_buffer(stacks[2] + stack_slots, ping);
  buffers[3] = first_buffer(stacks[3] + stack_slots, pong);
  switch_to(2);
  printf("main: back again\n");
}
