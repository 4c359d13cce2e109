// Takes the place of thread_main and first_frame in steps/02_threads/main.cpp, and adds two
// functions. You can use threads, max_threads, current and yield, and add variables of your own.

// Ends the running thread, however deep in its calls it is. Never returns.
void end_thread() {
  trace::record(trace::Kind::exit, current);
  // TODO
}

// Lets the others run until the thread that is now number `n` has ended.
void wait_for(int n) {
  // TODO
}

// The outermost function of every new thread. `argument` is its Thread.
void thread_main(void* argument) {
  // TODO
}

// Returns a stack pointer, below `top`, such that switching to it calls `function(argument)`.
// weft::SavedFrame, in src/weft/context/machine.hpp, is what weft_switch expects to find there.
// The trampoline is weft_thread_start, and weft::store_float_mode(mode) fills in a FloatMode.
void* first_frame(std::byte* top, void (*function)(void*), void* argument) {
  // TODO
  return nullptr;
}
