#include <weft/compat/event_loop.hpp>

namespace weft::compat {
namespace {

struct EventLoops {
  std::uint32_t scheduler_id = 0;  // of the scheduler whose find_work this has wrapped
  void (*find_work)() = nullptr;
  ThreadQueue waiting;
};
constinit thread_local EventLoops loops;

// The idle thread calls schedule, and so this, after each of its turns.
void end_round() {
  if (scheduler.current == idle.thread) wake_all(loops.waiting, Cause::timer);
  loops.find_work();
}

}  // namespace

Status wait_for_idle_turn(Timeout timeout, Site site) {
  if (const Status started = need_idle_thread(); !started) return started;
  if (loops.scheduler_id != scheduler.id) {
    new (&loops) EventLoops{scheduler.id, std::exchange(scheduler.find_work, end_round), {}};
  }
  return ignore_timeout(wait({Reason::event_loop}, &loops.waiting, timeout.deadline(), site));
}

}  // namespace weft::compat
