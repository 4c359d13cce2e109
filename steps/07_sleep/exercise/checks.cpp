#include <algorithm>
#include <compare>
#include <cstdio>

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

std::vector<Timer*> timers;

Timer& new_timer(char letter = '?') {
  this_thread();
  sleep_queue = &queue;
  auto* sleeper = new Sleeper;
  sleeper->thread.id = static_cast<unsigned char>(letter);
  sleeper->thread.scheduler_id = scheduler.id;
  timers.push_back(&sleeper->timer);
  return sleeper->timer;
}

using Entry = SleepQueue::Entry;
constexpr const char* family =
    "the parent of place i is (i - 1) / 2, and its children are 2i + 1 and 2i + 2";
constexpr const char* by_whole_dues =
    "of two such, the one with the lower `order` is the earlier, as a comparison of whole `Due`s "
    "says";

std::size_t parent_of(std::size_t place) { return (place - 1) / 2; }
long entries_of(const Timer* timer) {
  return std::ranges::count(queue.heap_, timer, &Entry::timer);
}
std::size_t place_of(const Timer* timer) {
  return std::ranges::find(queue.heap_, timer, &Entry::timer) - queue.heap_.begin();
}
char letter_of(const Timer& timer) { return static_cast<char>(timer.thread.id); }

// For set and wake_due, when settle is known to work.
void check_heap(const char* after) {
  const auto& heap = queue.heap_;
  for (std::size_t i = 0; i < heap.size(); ++i) {
    expect(heap[i].timer != nullptr,
           "after %s, entry %zu has no timer: the place that is added at the end is the hole to "
           "give to settle",
           after, i);
    expect(entries_of(heap[i].timer) == 1,
           "after %s, one timer has two entries: settle must be given the one place whose contents "
           "are no longer wanted, which for an added one is size() - 1",
           after);
  }
  for (std::size_t i = 0; i < heap.size(); ++i) {
    expect(heap[i].due <= heap[i].timer->due,
           "after %s, entry %zu is later than its timer, so its thread would oversleep: it must be "
           "settled with the timer's new `due`",
           after, i);
    expect(i == 0 || heap[i].due >= heap[parent_of(i)].due,
           "after %s, entry %zu is earlier than its parent: an entry that is added, or given "
           "another `due`, must be put in its place by settle, from where it is",
           after, i);
    expect(heap[i].timer->index == i,
           "after %s, the timer of entry %zu has `index` %ld: only settle and `remove` may move "
           "entries, since they tell each timer its new place",
           after, i, static_cast<long>(heap[i].timer->index));
  }
}

// One call of settle, on a heap that is laid out by hand.
struct Settling {
  std::vector<Entry> before;  // with the entry in the hole
  std::size_t hole;
  Timer *above, *beyond;  // of entries just outside the array, for a settle that looks there
  char call[80];
} settling;

bool hole_is_stale = false;

// Both `Due`s are at hand, and settle has taken the later for the earlier.
void expect_no_tie(Due one, Due other) {
  expect(one.deadline != other.deadline,
         "%s puts two entries with equal deadlines in the wrong order: %s", settling.call,
         by_whole_dues);
}

void check_moves() {
  const auto& [before, hole, above, beyond, call] = settling;
  const Due due = before[hole].due;
  expect(entries_of(above) == 0,
         "%s takes a parent for place 0, which has none: nothing outside the heap may be moved "
         "into it",
         call);
  expect(entries_of(beyond) == 0,
         "%s takes a child from past the end of the heap: a child exists only if its place is less "
         "than the heap's size",
         call);
  for (std::size_t to = 0; to < before.size(); ++to) {
    const std::size_t from =
        std::ranges::find(before, queue.heap_[to].timer, &Entry::timer) - before.begin();
    if (from == to || from == hole || from == before.size()) continue;
    const Due moved = before[from].due;
    expect(moved == queue.heap_[to].due,
           "%s moves a timer without its `due`: an entry must move whole", call);
    const bool rises = from > to;
    expect(parent_of(std::max(from, to)) == std::min(from, to),
           "%s moves the entry of place %zu to place %zu, but those are not parent and child: %s",
           call, from, to, family);
    if (rises == (due < moved)) {
      expect_no_tie(due, moved);
      fail(
          "%s goes %s past %ld, which is %s: the hole moves up only while `entry` is earlier than "
          "the parent, and down only while it is later than the earlier child",
          call, rises ? "down" : "up", moved.deadline, rises ? "later" : "earlier");
    }
    const std::size_t sibling = from % 2 == 1 ? from + 1 : from - 1;
    if (!rises || sibling >= before.size() || moved < before[sibling].due) continue;
    expect_no_tie(moved, before[sibling].due);
    fail(
        "%s moves up the %s child, %ld, although its sibling, %ld, is earlier: the earlier child "
        "must rise, wherever the two are, the last place included",
        call, from % 2 == 1 ? "left" : "right", moved.deadline, before[sibling].due.deadline);
  }
}

void check_resting_place() {
  const auto& [before, hole, above, beyond, call] = settling;
  const auto& heap = queue.heap_;
  const std::size_t at = place_of(before[hole].timer);
  const Due due = heap[at].due;
  const char* not_on =
      "it must go on for as many levels as it takes, comparing `entry` itself at each";
  if (at > 0 && due < heap[parent_of(at)].due) {
    expect_no_tie(due, heap[parent_of(at)].due);
    expect(at != hole,
           "%s does not move it up, although its parent, %ld, is later: it must rise while it is "
           "earlier than its parent; %s",
           call, heap[parent_of(at)].due.deadline, family);
    fail("%s moves it up, but stops at place %zu, below a later parent: %s, up to place 0", call,
         at, not_on);
  }
  for (const std::size_t child : {2 * at + 1, 2 * at + 2}) {
    if (child >= heap.size() || due < heap[child].due) continue;
    expect_no_tie(due, heap[child].due);
    expect(child % 2 == 0 || child + 1 < heap.size(),
           "%s stops above an earlier left child that has no right sibling: the last place is a "
           "child too",
           call);
    expect(child % 2 == 1,
           "%s stops above a right child that is earlier: it must look at both children, the last "
           "place included",
           call);
    expect(at != hole,
           "%s does not move it down, although its child, %ld, is earlier: it must sink while it "
           "is later than its earlier child; %s",
           call, heap[child].due.deadline, family);
    fail("%s moves it down, but stops at place %zu, above an earlier child: %s", call, at, not_on);
  }
}

void check_settled() {
  const auto& [before, hole, above, beyond, call] = settling;
  expect(queue.heap_.size() == before.size(),
         "%s changes the heap's size: the hole is there already, so it only fills it", call);
  check_moves();
  expect(entries_of(before[hole].timer) > 0,
         "after %s, that entry is not in the heap: it must be stored where the hole ends up", call);
  for (const Entry& each : before) {
    expect(entries_of(each.timer) > 0,
           "%s loses the entry for %ld: each entry on the way must be moved into the hole, and its "
           "old place is then the hole",
           call, each.due.deadline);
  }
  check_resting_place();
  for (std::size_t i = 0; i < before.size(); ++i) {
    const Timer* timer = queue.heap_[i].timer;
    expect(timer->index == i,
           "%s leaves %s in place %zu, but its timer has `index` %ld: whenever an entry is stored, "
           "its timer must be told the new place, or remove would take out another",
           call, timer == before[hole].timer ? "the settled entry" : "an entry that it moves", i,
           static_cast<long>(timer->index));
  }
}

// Of two siblings, the left was set first, unless `right_first`.
void settle(const std::vector<Nanos>& deadlines, std::size_t hole, Nanos deadline,
            std::uint64_t order = 1000, bool right_first = false) {
  Timer &timer = new_timer(), &above = new_timer(), &beyond = new_timer();
  timer.due = {deadline, order};
  auto& heap = queue.heap_;
  heap.clear();
  for (const Nanos each : deadlines) {
    Timer& other = new_timer();
    other.index = heap.size();
    const bool later = right_first && other.index % 2 == 1;
    other.due = {each, 2 * other.index + (later ? 4 : 1)};
    heap.push_back({other.due, &other});
  }
  settling = {heap, hole, &above, &beyond, ""};
  settling.before[hole] = {timer.due, &timer};
  if (!hole_is_stale) heap = settling.before;
  std::snprintf(settling.call, sizeof settling.call, "settling %ld from place %zu of %zu", deadline,
                hole, heap.size());

  // A vector begins with the address of its first element. Moving that hides one before it.
  heap.insert(heap.begin(), {{never, 0}, &above});
  heap.insert(heap.end(), 4, {{-1, 0}, &beyond});
  heap.resize(deadlines.size() + 1);
  Entry*& start = *reinterpret_cast<Entry**>(&heap);
  ++start;
  expecting("%s keeps the heap in order", settling.call);
  on_trouble([](Trouble trouble) {
    check_moves();
    expect(trouble != Trouble::loop,
           "%s never ends: each time round, its loop must move on to the parent's or the child's "
           "place, or stop; %s",
           settling.call, family);
  });
  queue.settle(hole, settling.before[hole]);
  on_trouble(nullptr);
  check_settled();
  --start;
}

void settle_early_entries() {
  settle({20, 30, 50, 45, 35, 0}, 5, 60);
  settle({20, 30, 50, 45, 0}, 4, 25);
  settle({20, 30, 50, 45, 35, 0}, 5, 25);
  settle({20, 30, 50, 45, 35, 55, 0}, 6, 10);
  settle({0}, 0, 20);
  settle({10, 0, 30, 45, 35, 40, 50}, 1, 5);
}

void settle_late_entries() {
  settle({10, 0, 30, 35, 45, 40, 50}, 1, 20);
  settle({10, 0, 30, 35, 45, 40, 50}, 1, 60);
  settle({10, 0, 30, 45, 35, 40, 50}, 1, 60);
  settle({0, 25, 30, 45, 35, 40, 42}, 0, 50);
  settle({0, 30, 25, 45, 35}, 0, 50);
  settle({0, 25, 30, 45}, 0, 50);
  settle({0, 25, 30, 45, 35}, 0, 50);
  settle({0, 25, 30, 45, 35}, 0, 27);
  settle({0, 30, 25, 45, 35}, 0, 27);
}

Timer& set(Timer& timer, Nanos deadline) {
  const std::size_t counted = queue.timers_set_;
  const bool had_entry = entries_of(&timer) > 0;
  const char* kind =
      had_entry ? "a cancelled timer that still has its entry" : "a timer with no entry";
  static std::uint64_t last_order = 0;
  expecting("set gives %s exactly one, by settle", kind);
  if (!had_entry)
    rule(
        "a timer whose `index` is Timer::nowhere has no entry, so set adds a place at the end of "
        "`heap_`, and settles from there, which is size() - 1");
  queue.heap_.reserve(64);  // so that a write just past the end does no harm
  timer.provisional = true;
  const Status status = queue.set(timer, deadline);
  expect(timer.index != queue.heap_.size(),
         "set settles from place %zu, which is just past the end of the heap", timer.index);
  expect(entries_of(&timer) > 0, "after set, the timer has no entry in the heap");
  rule("");
  expect(bool(status), "set returns %s for %s, but success is {}", error_name(status.error().code),
         kind);
  expect(timer.due.deadline == deadline,
         "for %s, set does not store the deadline, with all its 64 bits, in the timer's own `due`, "
         "which is what wake_due goes by",
         kind);
  expect(timer.due.order > last_order,
         "for %s, set gives the `order` %lu, which is not above the last one, %lu, so ties have no "
         "order: every set must give a higher one than any before, the next of `last_order_`",
         kind, timer.due.order, last_order);
  last_order = timer.due.order;
  expect(queue.timers_set_ == counted + 1,
         "for %s, set does not add exactly one to `timers_set_`, by which the idle thread knows "
         "that someone sleeps",
         kind);
  expect(!timer.provisional,
         "set does not clear the timer's `provisional`: every set must, as the starter does");
  expect(!had_entry || entries_of(&timer) == 1,
         "set adds an entry for a cancelled timer that still has one, so one timer has two "
         "entries: unless its `index` is Timer::nowhere, use the entry that is there");
  check_heap(had_entry ? "setting a cancelled timer again" : "set");
  return timer;
}

Timer& set_again(Timer& timer, Nanos deadline) {
  queue.cancel(timer);
  return set(timer, deadline);
}

Nanos time_given;

// Why the entry on top is still there, although it is due.
void check_top(const char* symptom) {
  if (queue.heap_.empty() || queue.heap_[0].due.deadline > time_given) return;
  const auto& [due, timer] = queue.heap_[0];
  expect(timer->thread.state == State::parked,
         "wake_due %s: it wakes a thread, but leaves its entry on top of the heap. An expired "
         "timer must be taken out, by `remove`",
         symptom);
  expect(timer->due.deadline != never,
         "wake_due %s: a cancelled timer is not removed when its entry comes due, so that stays on "
         "top, ahead of every sleeper. The loop must go by the entry's own deadline, `remove` such "
         "a timer, and go on",
         symptom);
  expect(timer->due == due,
         "wake_due %s: a stale entry stays on top with its old `due`, ahead of every sleeper. It "
         "must be settled with its timer's `due`, and the loop go on",
         symptom);
}

void explain_wake_due(Trouble trouble) {
  expect(!queue.heap_.empty() && queue.heap_.size() <= timers.size(),
         "wake_due goes on when the heap is empty, and there is no top entry: it must return as "
         "soon as the heap is empty, whichever time round that is");
  if (trouble != Trouble::loop) return;
  check_top("never ends");
  fail("wake_due never ends, although the top entry is not due yet: that is when it must return");
}

// Calls wake_due, and judges what it did with each timer.
void wake_due(Nanos time) {
  struct Before {
    Timer* timer;
    Due due, entry;
    bool woken;
  };
  std::vector<Before> all;
  for (const Entry& each : queue.heap_)
    all.push_back({each.timer, each.timer->due, each.due, false});
  std::ranges::sort(all, {}, &Before::due);
  time_given = time;
  expecting("wake_due deals with each entry that is due, and returns");
  on_trouble(explain_wake_due);
  queue.wake_due(time);
  if (queue.heap_.size() > timers.size()) explain_wake_due(Trouble::crash);
  on_trouble(nullptr);

  long still_set = 0;
  for (auto& [timer, due, entry, woken] : all) {
    woken = timer->thread.state != State::parked;
    still_set += due.deadline > time && due.deadline != never;
    if (!woken) continue;
    expect(due.deadline != never,
           "the thread of a cancelled timer is woken: a timer whose deadline is `never` must only "
           "be removed");
    expect(due.deadline <= time || entry.deadline > time,
           "a thread is woken at the time of its stale entry, before its timer is due: only the "
           "timer's own `due` says when to wake it, and an entry that differs must be settled with "
           "that");
    expect(due.deadline <= time,
           "wake_due(%ld) wakes a thread that is not due until %ld: a thread may be woken only if "
           "its own timer is due at `time` or before",
           time, due.deadline);
    expect(timer->thread.cause == Cause::timer,
           "a sleeper is not woken with Cause::timer, so its wait would not know that it has timed "
           "out");
  }
  for (const auto& [timer, due, entry, woken] : all) {
    if (woken || due.deadline == never || entries_of(timer) > 0) continue;
    expect(due == entry,
           "a timer is removed because its entry was stale, so its thread sleeps for ever: it is "
           "still set, and its entry must be settled with the timer's `due`");
    expect(due.deadline > time,
           "the entry of a timer that is due is lost, and its thread is not woken: every timer "
           "that is due and leaves the heap must have its own thread woken");
    fail(
        "wake_due takes out the entry of a timer that is not due yet: only a timer that has "
        "expired, or is cancelled, may leave the heap");
  }
  check_heap("wake_due");
  check_top("leaves work undone");
  for (const auto& [timer, due, entry, woken] : all) {
    if (due.deadline > time) {
      expect(
          due.deadline != never || entry.deadline > time || entries_of(timer) == 0,
          "a cancelled timer is not removed when its entry comes due: a deadline of `never` means "
          "that it must leave the heap");
      expect(timer->due == due,
             "wake_due changes the `due` of a timer that has not expired: only its entry may "
             "change, as with settle, and not with set");
      continue;
    }
    expect(woken || due.deadline < time,
           "wake_due(%ld) does not wake a thread that is due at exactly %ld: due means at `time` "
           "or before",
           time, time);
    expect(woken,
           "wake_due(%ld) does not wake a thread that is due at %ld: it must go on, with each new "
           "top, for as long as the top entry's deadline is `time` or earlier",
           time, due.deadline);
    Thread& thread = scheduler.run_queue.pop_front();
    if (&thread != &timer->thread) {
      const Before& early =
          *std::ranges::find(all, &thread, [](const Before& each) { return &each.timer->thread; });
      expect(early.due == early.entry,
             "a thread with a stale entry is woken in that entry's turn, ahead of one whose `Due` "
             "is earlier: a stale entry must move to its timer's place in the heap, even if that "
             "timer is due as well%s",
             early.due.deadline == early.entry.deadline ? ", and even if only its `order` differs"
                                                        : "");
      fail(
          "wake_due wakes %c before %c, whose `Due` is earlier: threads must join the back of the "
          "run queue in the order of their `Due`s, earliest first",
          letter_of(*early.timer), letter_of(*timer));
    }
    thread.state = State::parked;
    thread.cause = Cause::thread;
    expect(entries_of(timer) == 0 && timer->index == Timer::nowhere && timer->due.deadline == never,
           "a timer that has expired is left with its entry, its `index` or its deadline: `remove` "
           "clears all three");
  }
  const auto counted = static_cast<long>(queue.timers_set_);
  expect(counted >= still_set,
         "after wake_due, `timers_set_` is %ld with %ld timers set: each timer that expires counts "
         "down once, which `remove` does, and no other timer does",
         counted, still_set);
  expect(counted == still_set,
         "after wake_due, `timers_set_` is %ld with %ld timers set: it must drop by one for each "
         "that expires, and never rise. `remove` subtracts one only for a timer that is still set, "
         "and set adds one",
         counted, still_set);
}

}  // namespace

// First, since an entry that has gone up may wrongly come down again.
CHECK("settle moves a late entry down") { settle_late_entries(); }

CHECK("settle moves an early entry up") { settle_early_entries(); }

CHECK("settle ignores what was in the hole") {
  rule(
      "the hole's contents are no longer wanted, so compare and store `entry`, even if nothing "
      "moves. These same heaps passed while the hole held a copy of it");
  hole_is_stale = true;
  settle_early_entries();
  settle_late_entries();
}

CHECK("settle keeps ties in order") {
  settle({10, 10, 10, 10, 0}, 4, 10, 0);
  settle({0, 10, 10, 10, 10}, 0, 10);
  settle({0, 10, 10, 10, 10}, 0, 10, 1000, true);
}

CHECK("settle goes from any place of a deep heap to any other") {
  hole_is_stale = true;
  for (const Nanos sway : {3, -3}) {  // the left of two siblings is the earlier, then the right
    std::vector<Nanos> deadlines(20, 10);
    for (std::size_t i = 1; i < deadlines.size(); ++i)
      deadlines[i] = deadlines[parent_of(i)] + 10 + (i % 2 == 0 ? sway : -sway);
    for (std::size_t hole = 0; hole < deadlines.size(); ++hole) {
      for (const Nanos deadline : {5, 25, 35, 99}) settle(deadlines, hole, deadline);
    }
  }
}

CHECK("set puts a new timer in the heap") {
  for (const Nanos deadline : {50, 30, 60, 20, 40, 10, 30}) set(new_timer(), deadline);
}

CHECK("a cancelled timer can be set again") {
  set(new_timer(), 30);
  Timer& timer = set(new_timer(), 50);
  set_again(timer, 70);
  set_again(timer, 40);  // earlier than its entry, but later than the top
  set_again(timer, 10);
  set_again(timer, 40);
}

CHECK("a timer in any place can be set again, for earlier, later or the same time") {
  for (int i = 0; i < 7; ++i) new_timer();
  for (Timer* chosen : timers) {
    for (Nanos deadline = 5; deadline <= 75; deadline += 5) {
      for (int i = 0; const Nanos each : {10, 50, 20, 60, 70, 40, 30}) set(*timers[i++], each);
      set_again(*chosen, deadline);
      for (Timer* each : timers) queue.remove(*each);
    }
  }
}

CHECK("wake_due wakes those that are due, in order") {
  wake_due(5);
  for (const char letter : {'D', 'C', 'A', 'E', 'B'})
    set(new_timer(letter), 10L * (letter - 'A' + 1));
  for (const Nanos time : {9, 15, 20, 45, 99}) wake_due(time);
}

CHECK("a timer that has expired can be set again") {
  Timer& timer = set(new_timer('A'), 10);
  wake_due(15);
  set(timer, 20);
  wake_due(25);
}

CHECK("a cancelled timer wakes nobody") {
  queue.cancel(set(new_timer('A'), 10));
  set(new_timer('B'), 20);
  set(new_timer('C'), 40);
  wake_due(30);
}

CHECK("a timer that is later than its entry keeps its own time") {
  Timer& timer = set(new_timer('A'), 10);
  set(new_timer('B'), 20);
  timer.due.deadline = 50;
  wake_due(30);
  set(new_timer('C'), 60);
  timer.due.deadline = 70;
  wake_due(80);
}

CHECK("equal deadlines wake in the order in which they were set") {
  Timer& first = set(new_timer('A'), 10);
  for (const char letter : {'B', 'C', 'D', 'E'}) set(new_timer(letter), 10);
  first.due.order = ++queue.last_order_;  // as a set that leaves the entry stale does
  wake_due(10);
}

CHECK("a cancelled timer is removed even if no other is set") {
  queue.cancel(set(new_timer('A'), 10));
  wake_due(10);
}

CHECK("a deadline may be 0, or years away") {
  rule("small deadlines passed. A time is any Nanos from 0 up, and all its 64 bits count");
  constexpr Nanos far = Nanos{1} << 60, step = Nanos{1} << 32;
  char letter = 'A';
  for (const Nanos deadline :
       {far + 1, 3 * step, far, step + 5, Nanos{0}, 2 * step + 1, step / 2}) {
    set(new_timer(letter++), deadline);
  }
  for (const Nanos time : {Nanos{0}, step, 3 * step, far, far + 1}) wake_due(time);
}

CHECK("cancelled, stale and exact entries may follow one another in any order") {
  for (const char letter : {'A', 'B', 'C', 'D'}) new_timer(letter);
  for (int mix = 0; mix < 5 * 5 * 5 * 5; ++mix) {
    for (int i = 0, rest = mix; i < 4; ++i, rest /= 5) {
      enum Kind : std::uint8_t { due, not_due, cancelled, stale_and_due, stale_and_not_due };
      const int kind = rest % 5;
      Timer& timer = set(*timers[i], (kind == not_due ? 60 : 10) + 10L * i);
      if (kind == cancelled) queue.cancel(timer);
      if (kind == stale_and_due) timer.due.deadline += i % 2 == 0 ? 15 : 5;
      if (kind == stale_and_not_due) timer.due.deadline += 45;
    }
    wake_due(50);
    wake_due(100);
  }
}

CHECK("a sleeper may wait in a queue, or be awake already") {
  rule(
      "step 06's `wake` takes a thread out of the queue that it waits in, and leaves alone one "
      "that is not parked. Either way, its timer expires like any other");
  ThreadQueue waiters;
  Thread &awake = set(new_timer('A'), 10).thread, &waiting = set(new_timer('B'), 20).thread;
  waiters.push_back(waiting);
  waiting.waiting_in = &waiters;
  wake(awake);
  expecting("wake_due deals with both timers, though the thread of one is awake already");
  queue.wake_due(30);
  expect(
      queue.heap_.empty(),
      "wake_due leaves a timer that is due in the heap, when one of the threads is awake already");
  expect(waiters.empty(),
         "wake_due leaves a thread whose time is up in the queue that it waits in");
  expect(awake.cause == Cause::thread,
         "wake_due changes the `cause` of a thread that something else has woken first");
  expect(scheduler.run_queue.first == &awake && scheduler.run_queue.last == &waiting,
         "of a thread that was awake and one that waited, the run queue does not hold each once");
}
