// Takes the place of two functions in steps/02_threads/main.cpp.

// The outermost function of every new thread. `argument` is its Thread.
void thread_main(void* argument) {
  Thread* self = static_cast<Thread*>(argument);
  self->function(self->name);
  trace::record(trace::Kind::exit, current);
  // TODO: nobody called this function, so it has nowhere to return to. End the thread.
}

// Returns a stack pointer, just below `top`, such that switching to it calls `function(argument)`.
// weft::SavedFrame, in src/weft/context/machine.hpp, is what weft_switch expects to find there.
void* first_frame(std::byte* top, void (*function)(void*), void* argument) {
  // TODO
  return nullptr;
}
