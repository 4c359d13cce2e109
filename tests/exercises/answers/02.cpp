// A gap above the frame, and a helper function.
void end_thread() {
  threads[current].alive = false;
  yield();
}

void thread_main(void* argument) {
  const Thread& self = *static_cast<Thread*>(argument);
  self.function(self.name);
  end_thread();
}

void* first_frame(std::byte* top, void (*function)(void*), void* argument) {
  weft::SavedFrame frame = {};
  frame.return_address = weft_thread_start;
  frame.function = function;
  frame.argument = argument;
  weft::store_float_mode(frame.float_mode);
  return memcpy(top - 32 - sizeof frame, &frame, sizeof frame);
}
