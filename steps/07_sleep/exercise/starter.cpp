// Takes the place of three functions in src/weft/timer/sleep_queue.cpp. The exercise's README says
// what each must do, and what you have to work with.

void SleepQueue::settle(std::size_t index, Entry entry) {
  // TODO: find the entry its place in the heap.
}

Status SleepQueue::set(Timer& timer, Nanos deadline) {
  timer.provisional = false;  // keep this line: it marks the deadline as exact, not a guess
  // TODO: set the timer.
  return {};
}

void SleepQueue::wake_due(Nanos time) {
  // TODO: wake the sleepers whose time has come.
}
