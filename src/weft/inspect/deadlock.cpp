// A standstill: no thread can run, no timer is set and no descriptor is watched. Either all the
// work is done, or the program is idling until a signal comes, or it is deadlocked.
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include <weft/inspect/inspect.hpp>
#include <weft/inspect/kinds.hpp>
#include <weft/inspect/names.hpp>

namespace weft {
namespace {

// A suspended coroutine is not waiting for anything. It is data that someone may resume.
bool is_waiting(const Thread& thread) {
  return thread.state == State::parked && thread.why.reason != Reason::suspended &&
         thread.id != idle_id;
}

bool program_handles_signals() {
  for (int number = 1; number < NSIG; ++number) {
    const bool for_crashes = number == SIGSEGV || number == SIGBUS || number == SIGFPE ||
                             number == SIGILL || number == SIGABRT || number == SIGTRAP;
    struct sigaction action = {};
    if (for_crashes || sigaction(number, nullptr, &action) != 0) continue;
    if (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN) return true;
  }
  return false;
}

void report_wait(const Thread& thread) {
  const auto label_of = [](ThreadId id) {
    for (const Thread& each : scheduler.all) {
      if (each.id == id) return Label(each);
    }
    Thread gone;
    gone.id = id;
    return Label(gone);
  };
  const Label who(thread);
  const void* queue = thread.waiting_in;
  switch (thread.why.reason) {
    case Reason::mutex:
      return report("  %s waits for mutex %p, held by %s", who.text, queue,
                    label_of(awaited_mutex(thread)->owner).text);
    case Reason::condition: return report("  %s waits for condition %p", who.text, queue);
    case Reason::join:
      return report("  %s waits to join %s", who.text, label_of(thread.why.object).text);
    case Reason::other: return report("  %s is parked, and waits for a wake", who.text);
    default: return report("  %s sleeps until it is interrupted", who.text);
  }
}

void report_deadlock(int waiting) {
  constexpr int most_lines = 50;
  std::fflush(nullptr);  // what the program printed is the best clue to how it got here
  report("deadlock: every thread is waiting, and no timer or descriptor can wake one");
  int lines = 0;
  for (const Thread& thread : scheduler.all) {
    if (is_waiting(thread) && lines++ < most_lines) report_wait(thread);
  }
  if (waiting > most_lines) report("  and %d more", waiting - most_lines);
}

}  // namespace

void handle_standstill() {
  int waiting = 0;
  bool sleeps_for_ever = false;
  bool stuck_on_mutex = false;
  for (const Thread& thread : scheduler.all) {
    if (!is_waiting(thread)) continue;
    ++waiting;
    sleeps_for_ever |= thread.why.reason == Reason::sleep ||
                       thread.why.reason == Reason::event_loop || thread.why.reason == Reason::poll;
    stuck_on_mutex |= thread.why.reason == Reason::mutex;
  }
  // The primordial thread has exited too. It comes back to end the program from its own stack.
  if (waiting == 0) return run_next(scheduler.primordial);

  static constinit thread_local bool reported = false;
  const bool looks_deadlocked = !sleeps_for_ever || stuck_on_mutex;
  const bool signal_may_help = sleeps_for_ever || program_handles_signals();
  if (looks_deadlocked && !std::exchange(reported, true)) {
    report_deadlock(waiting);
    if (signal_may_help) report("still waiting, in case a signal handler changes that");
  }
  if (!signal_may_help) std::abort();
  empty_pool();
  while (scheduler.run_queue.empty()) pause();
}

}  // namespace weft
