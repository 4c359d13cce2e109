/// @file
/// The sleep queue: threads with a deadline, in a binary heap with the earliest on top.
///
/// Most timeouts never expire, and the thread soon sets another, later one. So cancelling leaves
/// the heap alone, and so does setting a later deadline. An entry may therefore be out of date,
/// but only ever too early, and it is put right if it comes due.
#pragma once

#include <compare>
#include <vector>

#include <weft/base/clock.hpp>
#include <weft/sched/thread.hpp>

namespace weft {

/// When a timer is due. Equal deadlines expire in the order in which they were set.
struct Due {
  Nanos deadline = never;
  std::uint64_t order = 0;
  auto operator<=>(const Due&) const = default;
};

/// A thread's one timer.
struct Timer final : Attachment {
  static constexpr auto tag = tag_of("timer");
  static constexpr std::size_t nowhere = SIZE_MAX;

  explicit Timer(Thread& thread) : thread(thread) {}
  ~Timer() override;

  Thread& thread;
  Due due;                      ///< The deadline is `never` while the timer is not set.
  std::size_t index = nowhere;  ///< Of its entry in the heap.
  bool provisional = false;     ///< See SleepQueue::allows_provisional.
  Nanos length = 0;  ///< Of its last provisional timeout; 0 unless it is in the list of those.
  Link<Timer> link;
};

class SleepQueue {
 public:
  Status set(Timer& timer, Nanos deadline);
  void cancel(Timer& timer) {
    if (std::exchange(timer.due.deadline, never) != never) --timers_set_;
  }
  void remove(Timer& timer);

  /// Reading the clock costs more than a switch. So a long timeout may be set provisionally, too
  /// early, and counted from the one reading that fix_deadlines makes for them all. That can make
  /// it a little late, so the first few after each such reading are refused.
  [[nodiscard]] bool allows_provisional(Nanos length) {
    return length >= one_second && ++long_timeouts_ > 16;
  }
  void make_provisional(Timer& timer, Nanos length);
  void fix_deadlines();

  /// No timer is due before this. `never` if none is set.
  [[nodiscard]] Nanos next_deadline() const {
    return timers_set_ == 0 ? never : heap_.front().due.deadline;
  }

  /// Wakes every thread whose deadline is `time` or earlier, earliest first.
  void wake_due(Nanos time);

 private:
  struct Entry {
    Due due;
    Timer* timer;
  };
  void settle(std::size_t index, Entry entry);

  std::vector<Entry> heap_;
  std::size_t timers_set_ = 0;
  std::uint64_t last_order_ = 0, long_timeouts_ = 0;
  List<Timer, &Timer::link> provisional_;
};

/// Null until the idle thread starts.
extern constinit thread_local SleepQueue* sleep_queue;

}  // namespace weft
