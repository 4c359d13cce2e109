#include <weft/timer/wait.hpp>

#include <exception>

namespace weft {

[[gnu::noinline]] Error take_interrupt(Thread& self) {
  self.interrupted = false;
  if (self.cancelled && std::uncaught_exceptions() == 0) throw Cancelled{};
  return Error{EINTR};
}

Result<Timer*> set_timer(Thread& self, Nanos deadline) {
  if (!scheduler.idle) {
    if (const Status started = start_idle_thread(); !started) return started.error();
  }
  auto* timer = self.get<Timer>();
  if (!timer || !sleep_queue->set(*timer, deadline)) return Error{ENOMEM};
  timer->describe();
  return timer;
}

Status sleep_until(Clock::time_point time, Site site) {
  const Nanos deadline = std::clamp<Nanos>(time.time_since_epoch().count(), 0, never - 1);
  const Status woken = wait(Reason::sleep, 0, deadline, site);
  return woken.timed_out() ? Status{} : woken;
}

Status wait_for_idle_turn(Timeout timeout, Site site) {
  if (const Status started = start_idle_thread(); !started) return started;
  const Status woken =
      wait(Reason::event_loop, trace::address(&idle.observers), timeout.deadline(), site);
  return woken.timed_out() ? Status{} : woken;
}

}  // namespace weft
