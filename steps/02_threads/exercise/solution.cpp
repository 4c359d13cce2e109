// `alive` cannot tell a thread from the next one with its number. A count of endings can.
int endings[max_threads];

void end_thread() {
  trace::record(trace::Kind::exit, current);
  ++endings[current];
  threads[current].alive = false;
  yield();
}

void wait_for(int n) {
  if (!threads[n].alive) return;
  const int before = endings[n];
  while (endings[n] == before) yield();
}

void thread_main(void* argument) {
  Thread* self = static_cast<Thread*>(argument);
  self->function(self->name);
  end_thread();
}

void* first_frame(std::byte* top, void (*function)(void*), void* argument) {
  weft::SavedFrame* frame = reinterpret_cast<weft::SavedFrame*>(top) - 1;
  *frame = {};
  weft::store_float_mode(frame->float_mode);
  frame->function = function;
  frame->argument = argument;
  frame->return_address = weft_thread_start;
  return frame;
}
