// Takes the place of three functions in src/weft/sched/lifecycle.cpp. The exercise's README says
// what each must do, and what you have to work with.

Result<Thread*> make_thread(void* (*entry)(void*), void* argument, std::size_t stack_size) {
  // TODO: a stack, a record and a first frame.
  return Error{ENOSYS};
}

Result<Thread*> create_thread(void* (*entry)(void*), void* argument, std::size_t stack_size,
                              Site site) {
  // TODO: a thread that will run.
  return Error{ENOSYS};
}

void exit_thread(void* result) {
  // The attachments and the trace are told first, while the thread is still whole.
  Thread& self = this_thread();
  for (Attachment* each = self.attachments.first; each; each = each->next) each->on_exit(result);
  trace::record(trace::Kind::exit, self.id, 0, 0, self.kept && self.id != primordial_id);

  // TODO: end this thread, in place of the next line.
  panic("exit_thread is not written yet");
}
