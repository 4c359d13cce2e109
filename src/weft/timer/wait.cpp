#include <weft/timer/wait.hpp>

namespace weft {

[[gnu::noinline]] Error take_interrupt(Thread& self) {
  self.interrupted = false;
  for (Attachment* each = self.attachments.first; each; each = each->next) each->on_interrupt();
  return Error{EINTR};
}

Result<Timer*> set_timer(Thread& self, Nanos deadline) {
  if (const Status started = need_idle_thread(); !started) return started.error();
  auto* timer = self.attachments.get<Timer>(self);
  if (!timer || !sleep_queue->set(*timer, deadline)) return Error{ENOMEM};
  trace::record(trace::Kind::timer, self.id, deadline);
  return timer;
}

Status sleep_until(Clock::time_point time, Site site) {
  const Nanos deadline = std::clamp<Nanos>(time.time_since_epoch().count(), 0, never - 1);
  return ignore_timeout(wait({Reason::sleep}, nullptr, deadline, site));
}

}  // namespace weft
