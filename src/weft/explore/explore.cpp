#include <weft/explore/explore.hpp>

#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include <weft/explore/strategy.hpp>
#include <weft/inspect/kinds.hpp>
#include <weft/inspect/symbols.hpp>
#include <weft/policy/turns.hpp>
#include <weft/policy/work.hpp>

/// `weft gdb` stops here, just before each preemption that a schedule file asks for.
extern "C" [[gnu::noinline]] void weft_scheduled_preemption(weft::ThreadId next) {
  asm volatile("" : : "r"(next));
}

namespace weft::explore {
namespace {

constexpr std::uint64_t mean_slice = 32;  // steps
// A step's turn is a multiple of this, however many other turns there have been since the last.
constexpr std::uint64_t turns_per_step = 16;

Ledger* ledger = nullptr;           // null unless there is a schedule
bool is_replay = false;             // of a file, which must then fit exactly
const char* descriptors = nullptr;  // of `weft explore`
bool takes_steps = false;
Strategy strategy;
Thread* chosen = nullptr;  // by a preemption, for the switch that follows it
Nanos lateness = 0;        // how far the clock has been let go on since no thread could run
std::int64_t clock_rank = 0;
void (*usual_find_work)() = nullptr, (*usual_standstill)() = nullptr;

struct Player final : Attachment {
  static constexpr auto tag = tag_of("player");
  std::uint64_t turn = 0;
  std::uint64_t cursor = 0;  // none of the given decisions before this one is still to come
  std::int64_t rank = strategy.new_rank();
};

Player& player(Thread& thread) { return *thread.attachments.get<Player>(); }
bool is_fair() { return ledger->outcome.steps >= ledger->outcome.fair; }
bool is_searching() { return ledger->plan.seed != 0 && !is_fair(); }

// A resumed coroutine stands just ahead of its resumers, and they must stay together.
bool may_move(const Thread& thread) {
  const Thread* behind = thread.in_queue.next;
  return thread.id != idle_id && !is_resuming(thread) && !(behind && is_resuming(*behind));
}

Thread* find_in(const ThreadQueue& queue, ThreadId id) {
  for (Thread& thread : queue) {
    if (thread.id == id && may_move(thread)) return &thread;
  }
  return nullptr;
}

// Only a program that takes steps is ever held up. A thread must not wake itself from its own wait.
bool clock_may_go_on() {
  const Timer* own = scheduler.current->attachments.find<Timer>();
  if (!takes_steps || (own && own->due.deadline != never)) return false;
  return sleep_queue->next_deadline() - virtual_time <= ledger->plan.delay - lateness;
}

void let_clock_go_on() {
  const Nanos jump = std::max<Nanos>(sleep_queue->next_deadline() - virtual_time, 0);
  lateness += jump;
  virtual_time += jump;
  wake_whoever_is_due();
  clock_rank = strategy.new_clock_rank();
}

// One turn to choose: between `usual`, the threads of a queue and, if that is the run queue, the
// clock.
struct Turn {
  ThreadId usual;
  const ThreadQueue& queue;
  std::uint64_t site = 0;  // of a step

  [[nodiscard]] bool has_clock() const {
    return &queue == &scheduler.run_queue && clock_may_go_on();
  }

  [[nodiscard]] ThreadId highest_bidder(std::int64_t to_beat) const {
    ThreadId best = usual;
    const auto offer = [&](ThreadId id, std::int64_t rank) {
      if (const std::int64_t bid = strategy.bid(rank); bid > to_beat) best = id, to_beat = bid;
    };
    for (Thread& thread : queue) {
      if (may_move(thread)) offer(thread.id, player(thread).rank);
    }
    if (has_clock()) offer(the_clock, clock_rank);
    return best;
  }

  [[nodiscard]] ThreadId given_choice(Player& self) const {
    for (; self.cursor < ledger->plan.decisions; ++self.cursor) {
      const Decision& given = ledger->given[self.cursor];
      if (given.thread != scheduler.current->id || given.turn < self.turn) continue;
      if (given.turn > self.turn) break;
      const bool possible =
          given.choice == the_clock ? has_clock() : !!find_in(queue, given.choice);
      if (possible && given.site == site) return given.choice;
      if (is_replay) refuse_schedule("the program has taken another path than when it was made");
    }
    return usual;
  }

  // With a `to_beat` of INT64_MAX, a seed leaves this turn alone.
  [[nodiscard]] ThreadId decide(std::int64_t to_beat) const {
    Player& self = player(*scheduler.current);
    Outcome& outcome = ledger->outcome;
    ++self.turn;
    outcome.choices += queue.first != queue.last || (site != 0 && (queue.first || has_clock()));
    if (outcome.decisions == ledger->made.size()) return usual;
    ThreadId choice = ledger->plan.seed == 0 ? given_choice(self) : usual;
    if (is_searching() && to_beat != INT64_MAX) choice = highest_bidder(to_beat);
    if (choice == usual) return choice;
    ledger->made[outcome.decisions++] = {scheduler.current->id, self.turn, site, choice};
    if (outcome.decisions == ledger->made.size() && !is_fair()) outcome.fair = outcome.steps + 1;
    return choice;
  }

  [[nodiscard]] ThreadId pick(std::int64_t to_beat) const {
    ThreadId choice = the_clock;
    while ((choice = decide(to_beat)) == the_clock) let_clock_go_on();
    return choice;
  }
};

void count_step(bool is_progress) {
  Outcome& outcome = ledger->outcome;
  if (++outcome.steps >= ledger->plan.limit) {
    outcome.cut = Cut::steps;
    std::fflush(nullptr);
    trace::record(trace::Kind::livelock, scheduler.current->id);
    if (is_replay) panic("livelock: the threads go on running, and the program never ends");
    _exit(0);
  }
  if (is_progress) outcome.progress = outcome.steps;
}

void preempt(trace::Preemption why, Site site) {
  trace::record(trace::Kind::preempt, scheduler.current->id, 0, trace::address(site),
                static_cast<unsigned>(why));
  yield();
}

// Slices vary in length, or two threads could get in each other's way for ever.
void end_slice_by_chance(std::uint64_t step, Site site) {
  if (scramble(step) > UINT64_MAX / mean_slice) return;
  if (scheduler.run_queue.empty()) return yield();  // the idle thread may have news
  if (ledger) ++ledger->outcome.slices;
  preempt(trace::Preemption::slice, site);
}

// What another thread must bid to take the processor from the running one at this step.
std::int64_t price_of(const Step& step, std::uint64_t site) {
  static const Thread* newest = nullptr;
  Outcome& outcome = ledger->outcome;
  if (!is_searching() || outcome.preemptions >= ledger->plan.most) return INT64_MAX;
  Player& self = player(*scheduler.current);
  if (strategy.strikes(outcome.steps, site, step.is_local))
    return self.rank = strategy.lowest_rank();
  const bool has_news = std::exchange(newest, scheduler.run_queue.last) != scheduler.run_queue.last;
  return has_news && strategy.is_eager() ? self.rank : INT64_MAX;
}

Turn turn_at(const Step& step) {
  takes_steps = true;
  player(*scheduler.current).turn |= turns_per_step - 1;
  const std::uint64_t site = site_count + trace::address(step.place) % site_count;
  return {scheduler.current->id, scheduler.run_queue, site};
}

// True if the running thread was preempted.
bool follow_schedule(const Step& step) {
  const Turn turn = turn_at(step);
  const ThreadId next = turn.pick(price_of(step, turn.site));
  if (next == turn.usual) return false;
  ++ledger->outcome.preemptions;
  chosen = find_in(scheduler.run_queue, next);
  if (is_replay) weft_scheduled_preemption(next);  // gdb stops here
  preempt(trace::Preemption::schedule, step.line);
  return true;
}

void choose_at_switch() {
  Thread& self = *scheduler.current;
  ThreadQueue& queue = scheduler.run_queue;
  if (queue.empty()) lateness = 0;
  usual_find_work();
  if (!ledger) return;
  // A yield is often part of a spin, so it must not keep the processor for good.
  if (self.state == State::runnable && !chosen && is_searching() && strategy.draw(4) != 0) {
    player(self).rank = strategy.lowest_rank();
  }
  const bool spins = ledger->outcome.progress < ledger->outcome.steps;
  if (self.id != idle_id) count_step(self.state != State::runnable || !spins);
  if (!may_move(*queue.first) || policies::turns) return;  // a policy of its own has the say
  Thread* next = std::exchange(chosen, nullptr);
  if (!next) next = find_in(queue, Turn{queue.first->id, queue}.pick(INT64_MIN));
  queue.remove(*next);
  queue.push_front(*next);
}

// No signal comes in a schedule, so a handler is no reason to go on waiting.
void stand_still() {
  for (int number = 1; number < NSIG; ++number) {
    if (number != SIGSEGV) std::signal(number, SIG_DFL);
  }
  if (ledger) ledger->outcome.cut = Cut::deadlock;
  usual_standstill();
  if (ledger) ledger->outcome.cut = Cut::none;
}

[[gnu::destructor]] void check_replay_is_whole() {
  if (ledger && is_replay && ledger->outcome.decisions < ledger->plan.decisions) {
    refuse_schedule("the program has ended before it");
  }
}

// After `inspect` has plugged in, and ahead of the program's own constructors.
[[gnu::constructor(102)]] void plug_in(int /*count*/, char** arguments) {
  descriptors = secure_getenv("WEFT_EXPLORE");
  const char* path = secure_getenv("WEFT_SCHEDULE");
  if (!descriptors && !(path && *path)) return;
  for (const char* name : {"WEFT_EXPLORE", "WEFT_SCHEDULE", "WEFT_POLICY"}) unsetenv(name);
  setenv("WEFT_CLOCK", "virtual", 1);
  look_up_symbols = is_replay = !descriptors;
  if (is_replay) read_schedule(path, fingerprint(arguments), *(ledger = new Ledger));

  if (!start_idle_thread()) panic("no memory for the idle thread");
  usual_find_work = std::exchange(scheduler.find_work, choose_at_switch);
  usual_standstill = std::exchange(idle.standstill, stand_still);
  offer_to_schedule = [](Site site) { take_step({site, site}); };
  pthread_atfork(nullptr, nullptr, [] { ledger = nullptr; });  // a child follows no schedule
}

// Whatever `posix` has set up by now, the runs need not each do again.
[[gnu::constructor(104)]] void begin_run(int /*count*/, char** arguments) {
  if (descriptors) ledger = &serve(descriptors, fingerprint(arguments));
  if (!ledger) return;
  ledger->outcome.fair = ledger->plan.fair;
  strategy = Strategy(*ledger);
  clock_rank = strategy.new_clock_rank();
}

}  // namespace

void take_step(const Step& step) {
  static std::uint64_t steps_alone = 0;
  if (ledger) count_step(!step.waits);
  if (step.spins) return scheduler.run_queue.empty() ? yield() : preempt({}, step.line);
  if (!ledger) return end_slice_by_chance(++steps_alone, step.line);
  if (!follow_schedule(step) && is_fair()) end_slice_by_chance(ledger->outcome.steps, step.line);
}

Thread& pick_waiter(ThreadQueue& waiters) {
  if (!ledger) return *waiters.first;
  return *find_in(waiters, Turn{waiters.first->id, waiters}.pick(INT64_MIN));
}

void refuse(const char* what) {
  if (ledger) ledger->outcome.cut = Cut::refused;
  std::fflush(nullptr);
  report("cannot model %s", what);
  _exit(2);
}

void note_lost_update() {
  if (ledger) ++ledger->outcome.lost_updates;
}

}  // namespace weft::explore
