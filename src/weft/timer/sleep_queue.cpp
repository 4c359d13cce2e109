#include <weft/timer/sleep_queue.hpp>

#include <weft/sched/scheduler.hpp>

namespace weft {

constinit thread_local SleepQueue* sleep_queue = nullptr;

Timer::~Timer() {
  if (length != 0) sleep_queue->fix_deadlines();  // which takes it off their list
  if (index != nowhere) sleep_queue->remove(*this);
}

Status SleepQueue::set(Timer& timer, Nanos deadline) {
  const Due due = {deadline, ++last_order_};
  if (timer.index == Timer::nowhere) {
    if (const Status grown = allocating([&] { heap_.emplace_back(); }); !grown) return grown;
    settle(heap_.size() - 1, {due, &timer});
  } else if (deadline < heap_[timer.index].due.deadline) {
    settle(timer.index, {due, &timer});
  }
  timer.due = due;
  timer.provisional = false;
  ++timers_set_;
  return {};
}

void SleepQueue::make_provisional(Timer& timer, Nanos length) {
  if (std::exchange(timer.length, length) == 0) provisional_.push_back(timer);
  timer.provisional = true;
}

void SleepQueue::fix_deadlines() {
  long_timeouts_ = 0;
  const Nanos time = provisional_.empty() ? 0 : now();
  while (!provisional_.empty()) {
    Timer& timer = provisional_.pop_front();
    const Nanos length = std::exchange(timer.length, 0);
    if (timer.provisional && timer.due.deadline != never) timer.due.deadline = time + length;
  }
}

void SleepQueue::remove(Timer& timer) {
  cancel(timer);
  const Entry last = heap_.back();
  heap_.pop_back();
  if (last.timer != &timer) settle(timer.index, last);
  timer.index = Timer::nowhere;
}

void SleepQueue::wake_due(Nanos time) {
  while (!heap_.empty() && heap_.front().due.deadline <= time) {
    Timer& timer = *heap_.front().timer;
    if (timer.due.deadline == never) {  // cancelled since
      remove(timer);
    } else if (timer.due != heap_.front().due) {  // set again since, for later
      settle(0, {timer.due, &timer});
    } else {
      wake(timer.thread, Cause::timer);
      remove(timer);
    }
  }
}

// Puts `entry` in the heap, starting from a hole at `index` and moving the hole up or down until
// the entry is no earlier than its parent and no later than its children.
void SleepQueue::settle(std::size_t index, Entry entry) {
  const auto fill_from = [&](std::size_t other) {
    heap_[index] = heap_[other];
    heap_[index].timer->index = index;
    index = other;
  };
  while (index > 0 && entry.due < heap_[(index - 1) / 2].due) fill_from((index - 1) / 2);
  for (std::size_t child = 2 * index + 1; child < heap_.size(); child = 2 * index + 1) {
    if (child + 1 < heap_.size() && heap_[child + 1].due < heap_[child].due) ++child;
    if (entry.due < heap_[child].due) break;
    fill_from(child);
  }
  heap_[index] = entry;
  entry.timer->index = index;
}

}  // namespace weft
