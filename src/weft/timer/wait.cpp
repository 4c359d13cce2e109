#include <weft/timer/wait.hpp>

namespace weft {

[[gnu::noinline]] Status take_interrupt(Thread& self) {
  self.interrupted = false;
  for (Attachment* each = self.attachments.first; each; each = each->next) {
    if (!each->on_interrupt()) return {};
  }
  return Error{EINTR};
}

Result<Timer*> set_timer(Thread& self, Nanos deadline) {
  if (const Status started = need_idle_thread(); !started) return started.error();
  auto* timer = self.attachments.get<Timer>(self);
  if (!timer || !sleep_queue->set(*timer, deadline)) return Error{ENOMEM};
  trace::record(trace::Kind::timer, self.id, deadline);
  return timer;
}

[[gnu::flatten]] Result<Timer*> set_timer(Thread& self, Timeout timeout) {
  const bool exact = trace::enabled || clock_is_virtual() || !sleep_queue;
  if (exact || !sleep_queue->allows_provisional(timeout.length())) {
    return set_timer(self, timeout.deadline());
  }
  const Result<Timer*> timer = set_timer(self, idle.last_turn + timeout.length());
  if (timer) sleep_queue->make_provisional(**timer, timeout.length());
  return timer;
}

Status sleep_until(Clock::time_point time, Site site) {
  const Nanos deadline = std::clamp<Nanos>(time.time_since_epoch().count(), 0, never - 1);
  return ignore_timeout(wait({Reason::sleep}, nullptr, deadline, site));
}

}  // namespace weft
