// A gap above the frame, and an ending thread that tells its waiters.
int awaited[max_threads];

void end_thread() {
  for (int& n : awaited) {
    if (n == current) n = 0;
  }
  threads[current].alive = false;
  yield();
}

void wait_for(int n) {
  if (!threads[n].alive) return;
  awaited[current] = n;
  while (awaited[current] != 0) yield();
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
