// Step 05: the kernel's stacks. They cost only what is used, are used again, and have a guard.
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include <weft/context/context.hpp>
#include <weft/stack/guard.hpp>
#include <weft/stack/stack.hpp>
#include <weft/trace/trace.hpp>

weft::Context main_context, diver_context;
weft::Stack* stack;  // the diver's

namespace trace = weft::trace;  // only for drawing the timeline
int diver = 1;                  // each new one gets the next number
int switches = 0;

// Each level takes a little over 1 KiB of stack.
[[gnu::noinline]] void dive(int levels) {
  volatile char ballast[1024];
  ballast[0] = 1;
  if (levels > 1) dive(levels - 1);
  ballast[1] = ballast[0];  // in use after the call, so an optimiser cannot drop the frame
}

void diver_main(void* levels) {
  dive(*static_cast<int*>(levels));
  trace::record(trace::Kind::exit, diver);
  trace::record(trace::Kind::switch_to, diver, 1, ++switches);
  weft_switch(&diver_context.stack_pointer, &main_context.stack_pointer);
}

// Runs a thread that dives `levels` deep on `stack`, and returns when it has finished.
void run_diver(int levels, const char* name) {
  trace::record(trace::Kind::create, ++diver, 1);
  trace::record_text(trace::Kind::name, diver, name);
  trace::record(trace::Kind::switch_to, 1, diver, ++switches);
  diver_context = weft::make_context(stack->high, diver_main, &levels);
  weft_switch(&main_context.stack_pointer, &diver_context.stack_pointer);
}

// Asks Linux which of the stack's pages have memory behind them.
void show_memory(const char* when) {
  unsigned char pages[64] = {};  // one for each page
  mincore(stack->low, stack->size, pages);
  std::size_t used = 0;
  for (const unsigned char page : pages) used += (page & 1) * weft::page_size();
  printf("%-22s %3zu KiB of addresses, %3zu KiB of memory\n", when, stack->size / 1024,
         used / 1024);
}

// Only the diver's own code can fault, never printf's, so printf is safe here.
void on_fault(int, siginfo_t* fault, void*) {
  const bool guarded = stack->guard_contains(fault->si_addr);
  trace::record_text(trace::Kind::mark, diver, "SIGSEGV");
  show_memory("at the fault:");
  printf("SIGSEGV at %p: %s\n", fault->si_addr,
         guarded ? "in the guard, so this is a stack overflow" : "not in the guard");
  fflush(stdout);
  _exit(guarded ? 0 : 1);
}

// The handler needs a stack of its own: the one that overflowed has no room for it.
void catch_faults() {
  static std::byte spare[64 * 1024];
  const stack_t spare_stack = {spare, 0, sizeof spare};
  sigaltstack(&spare_stack, nullptr);
  struct sigaction action = {};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGSEGV, &action, nullptr);
}

int main() {
  trace::record_text(trace::Kind::name, 1, "main");

  stack = weft::acquire_stack(weft::default_stack_size).value();
  show_memory("a new stack:");
  run_diver(40, "40 levels");
  show_memory("after 40 levels:");

  const std::byte* first = stack->low;
  weft::release_stack(*stack);
  stack = weft::acquire_stack(weft::default_stack_size).value();
  show_memory(stack->low == first ? "the same stack again:" : "another stack:");

  catch_faults();
  run_diver(1000, "1000 levels");
  printf("the overflow went unnoticed\n");
  return 1;
}
