#include <algorithm>
#include <compare>
#include <cstdio>
#include <string>
#include <vector>

#include <check.hpp>
#include <weft/base/clock.hpp>
#include <weft/sched/scheduler.hpp>

#define private public  // NOLINT: the exercise is about the heap itself
#include <weft/timer/sleep_queue.hpp>
#undef private

using namespace check;
using namespace weft;

namespace {

// Its thread never runs: the run queue shows whether it was woken.
struct Sleeper {
  Thread thread;
  Timer timer{thread};
};

SleepQueue queue;

Timer& new_timer(char letter = '?') {
  this_thread();
  sleep_queue = &queue;
  auto* sleeper = new Sleeper;
  sleeper->thread.id = static_cast<unsigned char>(letter);
  sleeper->thread.scheduler_id = scheduler.id;
  return sleeper->timer;
}

// For an entry that is earlier than its parent.
const char* how_it_went_wrong(std::size_t child, const Timer* settled) {
  const auto& heap = queue.heap_;
  if (child == 0) return "";
  if (heap[child].timer == settled) return ": the settled entry has not gone far enough up";
  if (heap[(child - 1) / 2].timer != settled) return "";
  return child % 2 == 1 && child + 1 == heap.size()
             ? ": the settled entry stops above a left child that has no right sibling"
             : ": the settled entry has not gone far enough down";
}

// `settled` is the timer whose entry was put in a hole, if that is known.
void check_heap(const char* after, const Timer* settled = nullptr) {
  const auto& heap = queue.heap_;
  for (std::size_t i = 0; i < heap.size(); ++i) {
    expect(heap[i].timer != nullptr, "after %s, entry %zu has no timer", after, i);
    for (std::size_t other = 0; other < i; ++other) {
      expect(heap[other].timer != heap[i].timer, "after %s, one timer has two entries: %zu and %zu",
             after, other, i);
    }
  }
  for (std::size_t i = 0; i < heap.size(); ++i) {
    const Due own = heap[i].due;
    const Due parent = heap[i == 0 ? 0 : (i - 1) / 2].due;
    expect(own.deadline >= parent.deadline,
           "after %s, entry %zu is due at %ld, earlier than its parent at %ld%s", after, i,
           own.deadline, parent.deadline, settled ? how_it_went_wrong(i, settled) : "");
    expect(own >= parent,
           "after %s, entry %zu ties with its parent, but has the lower `order`: every comparison "
           "must be of whole `Due`s, not of deadlines",
           after, i);
    expect(heap[i].timer->index == i, "after %s, the timer of entry %zu has `index` %ld", after, i,
           static_cast<long>(heap[i].timer->index));
    expect(own <= heap[i].timer->due,
           "after %s, entry %zu is later than its timer, so its thread would oversleep", after, i);
  }
}

// Lays out a heap by hand, and has settle put an entry into the hole. Of two siblings, the left
// was set first, unless `right_first`.
void settle(const std::vector<Nanos>& deadlines, std::size_t hole, Nanos deadline,
            std::uint64_t order = 1000, bool right_first = false) {
  queue.heap_.clear();
  for (const Nanos each : deadlines) {
    Timer& timer = new_timer();
    timer.index = queue.heap_.size();
    const bool later = right_first && timer.index % 2 == 1;
    timer.due = {each, 2 * timer.index + (later ? 4 : 1)};
    queue.heap_.push_back({timer.due, &timer});
  }
  auto wanted = queue.heap_;
  Timer& timer = new_timer();
  timer.due = {deadline, order};
  wanted[hole] = {timer.due, &timer};
  // An early entry just past the end, for a settle that looks there.
  Timer& beyond = new_timer();
  queue.heap_.push_back({{-1, 0}, &beyond});
  queue.heap_.pop_back();

  char call[80];
  std::snprintf(call, sizeof call, "settling %ld from place %zu of %zu", deadline, hole,
                wanted.size());
  expecting("%s keeps the heap in order", call);
  queue.settle(hole, wanted[hole]);
  expect(queue.heap_.size() == wanted.size(), "%s changes the heap's size", call);
  const auto holds = [](const Timer* one) {
    return std::ranges::count(queue.heap_, one, &SleepQueue::Entry::timer) > 0;
  };
  expect(!holds(&beyond), "%s takes a child from past the end of the heap", call);
  expect(holds(&timer), "after %s, that entry is not in the heap", call);
  std::size_t moved = 0;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    expect(holds(wanted[i].timer), "%s loses the entry for %ld", call, wanted[i].due.deadline);
    moved += queue.heap_[i].timer != wanted[i].timer;
  }
  check_heap(call, &timer);
  expect(std::size_t{1} << moved <= 2 * wanted.size(), "%s moves %zu entries: more than one path",
         call, moved);
}

Timer& set(Timer& timer, Nanos deadline) {
  const std::size_t counted = queue.timers_set_;
  static std::uint64_t last_order = 0;
  expecting("set puts the timer in the heap");
  expect(bool(queue.set(timer, deadline)), "set returns an error");
  expect(timer.due.deadline == deadline, "set does not store the deadline in the timer's `due`");
  expect(timer.due.order > std::exchange(last_order, timer.due.order),
         "the timer's `order` is not above all earlier ones, so ties have no order");
  expect(queue.timers_set_ == counted + 1, "set does not add one to `timers_set_`");
  expect(std::ranges::count(queue.heap_, &timer, &SleepQueue::Entry::timer) > 0,
         "after set, the timer has no entry in the heap");
  check_heap("set");
  return timer;
}

Timer& set_again(Timer& timer, Nanos deadline) {
  queue.cancel(timer);
  return set(timer, deadline);
}

// The letters of the threads that it wakes, in order.
std::string wake_due(Nanos time) {
  expecting("wake_due deals with each entry that is due, and returns");
  queue.wake_due(time);
  std::string woken;
  while (!scheduler.run_queue.empty()) {
    Thread& thread = scheduler.run_queue.pop_front();
    expect(thread.cause == Cause::timer, "a sleeper is not woken with Cause::timer");
    thread.state = State::parked;
    thread.cause = Cause::thread;
    woken += static_cast<char>(thread.id);
  }
  check_heap("wake_due");
  return woken;
}

void expect_woken(Nanos time, const char* wanted, const char* situation) {
  const std::string woken = wake_due(time);
  expect(woken == wanted, "%s: wake_due(%ld) should wake \"%s\", but woke \"%s\"", situation, time,
         wanted, woken.c_str());
}

}  // namespace

CHECK("settle moves an early entry up") {
  settle({0}, 0, 20);
  settle({20, 30, 50, 45, 35, 0}, 5, 60);
  settle({20, 30, 50, 45, 35, 0}, 5, 25);
  settle({20, 30, 50, 45, 0}, 4, 25);
  settle({20, 30, 50, 45, 35, 55, 0}, 6, 10);
}

CHECK("settle moves a late entry down") {
  settle({0, 30, 25, 45, 35}, 0, 50);
  settle({0, 25, 30, 45, 35}, 0, 50);
  settle({0, 25, 30, 45}, 0, 50);
  settle({0, 25, 30, 45, 35}, 0, 27);
  settle({10, 0, 30, 45, 35, 40, 50}, 1, 60);
  settle({10, 0, 30, 45, 35, 40, 50}, 1, 5);
}

CHECK("settle keeps ties in order") {
  settle({10, 10, 10, 10, 0}, 4, 10, 0);
  settle({0, 10, 10, 10, 10}, 0, 10);
  settle({0, 10, 10, 10, 10}, 0, 10, 1000, true);
}

CHECK("set puts a new timer in the heap") {
  for (const Nanos deadline : {50, 30, 60, 20, 40, 10, 30}) set(new_timer(), deadline);
}

CHECK("a cancelled timer can be set again") {
  set(new_timer(), 30);
  Timer& timer = set(new_timer(), 50);
  set_again(timer, 70);
  set_again(timer, 10);
}

CHECK("wake_due wakes those that are due, in order") {
  expect_woken(5, "", "with no sleepers");
  const Timer& last = set(new_timer('D'), 40);
  for (const char letter : {'C', 'A', 'B'}) set(new_timer(letter), 10L * (letter - 'A' + 1));
  const char* situation = "A, B, C and D are due at 10, 20, 30 and 40";
  expect_woken(9, "", situation);
  expect_woken(10, "A", situation);
  expect_woken(35, "BC", situation);
  expect_woken(99, "D", situation);
  expect(last.index == Timer::nowhere && queue.heap_.empty(),
         "a timer that has expired is not removed");
  const auto counted = static_cast<long>(queue.timers_set_);
  expect(counted >= 0,
         "`timers_set_` is %ld after every timer has expired: `remove` subtracts one already, so "
         "wake_due must not",
         counted);
  expect(counted == 0, "every timer has expired and left the heap, but `timers_set_` is %ld",
         counted);
}

CHECK("a cancelled timer wakes nobody") {
  queue.cancel(set(new_timer('A'), 10));
  set(new_timer('B'), 20);
  const std::string woken = wake_due(30);
  expect(woken.find('A') == std::string::npos, "the thread of a cancelled timer is woken");
  expect(woken == "B", "a sleeper that is due behind a cancelled timer is not woken");
  expect(queue.heap_.empty(), "a cancelled timer is not removed when its entry comes due");
}

CHECK("a timer that is later than its entry keeps its own time") {
  Timer& timer = set(new_timer('A'), 10);
  set(new_timer('B'), 20);
  timer.due.deadline = 50;
  const std::string woken = wake_due(30);
  expect(woken.find('A') == std::string::npos,
         "a thread is woken at the time of its stale entry, before its timer is due");
  expect(woken == "B", "a sleeper that is due behind a stale entry is not woken");
  expect(timer.index != Timer::nowhere, "a timer is removed because its entry was stale");
  set(new_timer('C'), 60);
  timer.due.deadline = 70;
  const std::string both = wake_due(80);
  const char* situation = "A's entry is stale, its timer is due at 70, and C's at 60";
  expect(both != "AC",
         "%s, but wake_due(80) wakes A first: a stale entry must move to its timer's place in the "
         "heap, even if that timer is due as well",
         situation);
  expect(both == "CA", "%s: wake_due(80) should wake \"CA\", but woke \"%s\"", situation,
         both.c_str());
}

CHECK("equal deadlines wake in the order in which they were set") {
  Timer& first = set(new_timer('A'), 10);
  for (const char letter : {'B', 'C', 'D', 'E'}) set(new_timer(letter), 10);
  set_again(first, 10);
  expect_woken(10, "BCDEA", "A to E are set for 10, and then A is cancelled and set for 10 again");
}
