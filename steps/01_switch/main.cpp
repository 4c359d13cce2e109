// Step 01: two threads take turns, on stacks that are plain arrays.
#include <cstdint>
#include <cstdio>

#include <weft/trace/trace.hpp>

// Written in assembly, in asm/.
extern "C" void weft_switch(void** from, void** to);

using Slot = std::uintptr_t;  // eight bytes: room for one register
constexpr int stack_slots = 8192;

// Thread 1 is main, which has a stack already. There is no thread 0.
alignas(16) Slot stacks[4][stack_slots];
void* saved_sp[4];  // the stack pointer of each thread that is not running
int current = 1;

namespace trace = weft::trace;  // only for drawing the timeline
int switches = 0;

// Stops the running thread and runs thread `next`. Returns when some thread switches back.
void switch_to(int next) {
  trace::record(trace::Kind::switch_to, current, next, ++switches);
  const int previous = current;
  current = next;
  weft_switch(&saved_sp[previous], &saved_sp[next]);
}

#if defined(__x86_64__)

// Forges what weft_switch would have left below `top`, had the thread ever run.
// Any values would do for its registers; `tag` is one by which to know them again.
void* first_frame(Slot* top, void (*function)(), Slot tag) {
  Slot* sp = top;
  *--sp = 0;                                 // where `function` would return to: nowhere
  *--sp = reinterpret_cast<Slot>(function);  // where weft_switch will return to
  *--sp = 0;                                 // rbp
  *--sp = tag;                               // rbx
  *--sp = tag;                               // r12
  *--sp = tag;                               // r13
  *--sp = tag;                               // r14
  *--sp = tag;                               // r15
  *--sp = 0x037f'0000'1f80;                  // the float mode that every program starts with
  return sp;
}

#elif defined(__aarch64__)

void* first_frame(Slot* top, void (*function)(), Slot tag) {
  Slot* sp = top;
  *--sp = reinterpret_cast<Slot>(function);  // x30: where weft_switch will return to
  *--sp = 0;                                 // x29
  for (int i = 0; i < 10; ++i) *--sp = tag;  // x28 down to x19
  for (int i = 0; i < 8; ++i) *--sp = tag;   // d15 down to d8
  *--sp = 0;                                 // unused
  *--sp = 0;                                 // the float mode that every program starts with
  return sp;
}

#endif

void ping() {
  for (int round = 1; round <= 3; ++round) {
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

int main(int argc, char**) {
  trace::record_text(trace::Kind::name, 1, "main");
  trace::record_text(trace::Kind::name, 2, "ping");
  trace::record_text(trace::Kind::name, 3, "pong");

  saved_sp[2] = first_frame(stacks[2] + stack_slots, ping, 0x2222);
  saved_sp[3] = first_frame(stacks[3] + stack_slots, pong, 0x3333);
  printf("main: switching to ping\n");
  switch_to(2);
  printf("main: back again\n");
  if (argc > 1) switch_to(2);  // lets ping reach its closing brace, which opens step 02
}
