// Swaps instead of a moving hole, and a set that leaves nothing stale.
void SleepQueue::settle(std::size_t index, Entry entry) {
  const auto exchange_with = [&](std::size_t other) {
    std::swap(heap_[index], heap_[other]);
    heap_[index].timer->index = index;
    index = other;
  };
  heap_[index] = entry;
  while (index > 0) {
    const std::size_t parent = (index - 1) / 2;
    if (heap_[parent].due < entry.due) break;
    exchange_with(parent);
  }
  for (;;) {
    std::size_t best = index;
    for (const std::size_t child : {2 * index + 1, 2 * index + 2}) {
      if (child < heap_.size() && heap_[child].due < heap_[best].due) best = child;
    }
    if (best == index) break;
    exchange_with(best);
  }
  entry.timer->index = index;
}

Status SleepQueue::set(Timer& timer, Nanos deadline) {
  timer.provisional = false;
  timer.due = {deadline, ++last_order_};
  ++timers_set_;
  if (timer.index == Timer::nowhere) {
    timer.index = heap_.size();
    heap_.push_back({timer.due, &timer});
  }
  settle(timer.index, {timer.due, &timer});
  return {};
}

void SleepQueue::wake_due(Nanos time) {
  while (!heap_.empty() && heap_[0].due.deadline <= time) {
    Timer& timer = *heap_[0].timer;
    const bool cancelled = timer.due.deadline == never;
    if (!cancelled && timer.due != heap_[0].due) {
      settle(0, {timer.due, &timer});
      continue;
    }
    if (!cancelled) wake(timer.thread, Cause::timer);
    remove(timer);
  }
}
