// Step 02: threads that are created, take turns without naming each other, and end.
#include <unistd.h>

#include <cstddef>
#include <cstdio>
#include <cstring>

#include <weft/context/machine.hpp>  // weft_switch, weft_thread_start, SavedFrame
#include <weft/trace/trace.hpp>

constexpr int max_threads = 8;
constexpr int stack_bytes = 64 * 1024;

struct Thread {
  bool alive;
  void (*function)(const char*);
  const char* name;
};

// Thread 1 is main, which has a stack already. There is no thread 0.
Thread threads[max_threads] = {{}, {true, nullptr, "main"}};
alignas(16) std::byte stacks[max_threads][stack_bytes];
void* saved_sp[max_threads];
int current = 1;

namespace trace = weft::trace;  // only for drawing the timeline
int switches = 0;

void switch_to(int next) {
  trace::record(trace::Kind::switch_to, current, next, ++switches);
  const int previous = current;
  current = next;
  weft_switch(&saved_sp[previous], &saved_sp[next]);
}

// The first living thread after this one, going round in a circle. It may be this one.
int pick_next() {
  int next = current;
  do {
    next = (next + 1) % max_threads;
  } while (!threads[next].alive);
  return next;
}

// Lets every other thread have a turn.
void yield() { switch_to(pick_next()); }

// The outermost function of every new thread.
void thread_main(void* argument) {
  Thread* self = static_cast<Thread*>(argument);
  self->function(self->name);
  trace::record(trace::Kind::exit, current);
  self->alive = false;
  yield();  // for ever: nobody picks a dead thread
}

// Forges a frame below `top` that makes weft_thread_start call `function(argument)`.
void* first_frame(std::byte* top, void (*function)(void*), void* argument) {
  weft::SavedFrame* frame = reinterpret_cast<weft::SavedFrame*>(top) - 1;
  *frame = {};
  weft::store_float_mode(frame->float_mode);  // the same as its creator's
  frame->function = function;
  frame->argument = argument;
  frame->return_address = weft_thread_start;
  return frame;
}

// Makes a thread that will call `function(name)` when its turn comes. False if there is no room.
bool create(void (*function)(const char*), const char* name) {
  for (int n = 2; n < max_threads; ++n) {
    if (threads[n].alive) continue;
    trace::record(trace::Kind::create, n, current);
    trace::record_text(trace::Kind::name, n, name);
    threads[n] = {true, function, name};
    saved_sp[n] = first_frame(stacks[n] + stack_bytes, thread_main, &threads[n]);
    return true;
  }
  return false;
}

// What a thread does between one line of output and the next. The command line chooses.
void (*take_a_break)() = yield;

void nap() { usleep(20'000); }

void compute() {
  for (volatile int i = 0; i < 5'000'000;) i = i + 1;
}

// Spells its name, in a column of its own.
void spell(const char* name) {
  for (int i = 0; name[i] != '\0'; ++i) {
    printf("%*s%s says %c\n", 16 * (current - 2), "", name, name[i]);
    take_a_break();
  }
}

int main(int argc, char** argv) {
  if (argc > 1 && strcmp(argv[1], "sleep") == 0) {
    take_a_break = nap;
  } else if (argc > 1 && strcmp(argv[1], "compute") == 0) {
    take_a_break = compute;
  } else if (argc > 1) {
    fprintf(stderr, "usage: step02 [sleep|compute]\n");
    return 2;
  }
  trace::record_text(trace::Kind::name, 1, "main");

  create(spell, "ant");
  create(spell, "ox");
  create(spell, "wasp");
  while (pick_next() != current) yield();
  printf("main: everyone has finished\n");
}
