// A bare record with no room beside it, and a function for dispose.
static void give_back(Thread& thread) { release_stack(*thread.stack); }

Result<Thread*> make_thread(void* (*entry)(void*), void* argument, std::size_t stack_size) {
  this_thread();
  if (scheduler.ended) free_ended_thread();
  Result<Stack*> got = acquire_stack(stack_size);
  if (!got) return got.error();
  Stack* stack = *got;
  std::byte* place = stack->high - (sizeof(Thread) + 15) / 16 * 16;
  Thread* thread = new (place) Thread;
  thread->stack = stack;
  thread->entry = entry;
  thread->argument = argument;
  thread->scheduler_id = scheduler.id;
  thread->detour = scheduler.detour;
  thread->dispose = give_back;
  thread->context = make_context(place, thread_main, thread);
  return thread;
}

Result<Thread*> create_thread(void* (*entry)(void*), void* argument, std::size_t size, Site site) {
  Result<Thread*> made = make_thread(entry, argument, size);
  if (!made) return made.error();
  admit(**made, site);
  make_runnable(**made);
  return made;
}

void exit_thread(void* result) {
  Thread& self = this_thread();
  for (Attachment* each = self.attachments.first; each; each = each->next) each->on_exit(result);
  trace::record(trace::Kind::exit, self.id, 0, 0, self.kept && self.id != primordial_id);
  free_ended_thread();  // whoever ended before
  self.state = State::zombie;
  if (!self.kept) scheduler.ended = &self;
  if (!self.kept) scheduler.all.remove(self);
  schedule();
  end_program();
}
