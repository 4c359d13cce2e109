// A standstill: no thread can run, no timer is set and no descriptor is watched. Either all the
// work is done, or the program is idling until a signal comes, or it is deadlocked.
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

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

// Looking a name up is slow, and a crowd shares a few, so each is kept.
class Nomenclature {
 public:
  Label thread(const Thread& thread) {
    if (*name_of(thread)) return Label(thread);
    const auto [known, is_new] = starts_.try_emplace(start_of(thread));
    if (is_new) known->second = StartName(thread).text;
    return {thread, known->second.c_str()};
  }

  std::string thread(ThreadId id) {
    for (const Thread& each : scheduler.all) {
      if (each.id == id)
        return thread(each).text +
               std::string(each.state == State::zombie ? ", which has ended" : "");
    }
    return "thread " + std::to_string(id) + ", which has ended";
  }

  // With its address, if another that is waited for has the same name.
  std::string object(const WaitQueue& queue) {
    std::string text = name(queue);
    for (const auto& [other, others_name] : objects_) {
      if (other == &queue || others_name != text) continue;
      char address[24];
      std::snprintf(address, sizeof address, " (%p)", static_cast<const void*>(&queue));
      return text + address;
    }
    return text;
  }

  const std::string& name(const WaitQueue& queue) {
    const auto [known, is_new] = objects_.try_emplace(&queue);
    if (is_new) make_printable((known->second = describe_object(queue).substr(0, 120)).data());
    return known->second;
  }

 private:
  std::map<const void*, std::string> starts_, objects_;
};

std::string describe_wait(const Thread& thread, Nomenclature& names) {
  const Reason reason = thread.why.reason;
  if (reason == Reason::join) return "waits to join " + names.thread(thread.why.object);
  if (reason == Reason::other) return "is parked, and waits for a wake";
  const WaitQueue* object = awaited_object(thread);
  if (!object) return "sleeps until it is interrupted";
  std::string text = reason == Reason::read_lock    ? "waits to read under "
                     : reason == Reason::write_lock ? "waits to write under "
                                                    : "waits for ";
  text.append(noun_for(reason)).append(" ").append(names.object(*object));
  if (const ThreadId holder = awaited_holder(thread))
    return text + ", held by " + names.thread(holder);
  return reason == Reason::read_lock || reason == Reason::write_lock ? text + ", held by readers"
                                                                     : text;
}

void report_deadlock(int waiting) {
  constexpr int most_lines = 50;
  std::fflush(nullptr);  // what the program printed is the best clue to how it got here
  report("deadlock: every thread is waiting, and no timer or descriptor can wake one");
  allocating([] {
    Nomenclature names;
    std::vector<const Thread*> listed;
    for (const Thread& thread : scheduler.all) {
      if (!is_waiting(thread) || listed.size() == most_lines) continue;
      listed.push_back(&thread);
      if (const WaitQueue* object = awaited_object(thread)) names.name(*object);
    }
    for (const Thread* thread : listed) {
      report("  %s %s", names.thread(*thread).text, describe_wait(*thread, names).c_str());
    }
  });
  if (waiting > most_lines) report("  and %d more", waiting - most_lines);
}

}  // namespace

void handle_standstill() {
  int waiting = 0;
  bool sleeps_for_ever = false;
  bool stuck_on_lock = false;
  for (const Thread& thread : scheduler.all) {
    if (!is_waiting(thread)) continue;
    ++waiting;
    sleeps_for_ever |= thread.why.reason == Reason::sleep ||
                       thread.why.reason == Reason::event_loop || thread.why.reason == Reason::poll;
    stuck_on_lock |= awaits_lock(thread);
  }
  // The primordial thread has exited too. It comes back to end the program from its own stack.
  if (waiting == 0) return run_next(scheduler.primordial);

  static constinit thread_local bool reported = false;
  const bool looks_deadlocked = !sleeps_for_ever || stuck_on_lock;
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
