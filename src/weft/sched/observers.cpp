#include <weft/sched/observers.hpp>

#include <weft/context/checkers.hpp>
#include <weft/sched/scheduler.hpp>
#include <weft/trace/settings.hpp>

namespace weft {
namespace {

void update_observed() {
  scheduler.observed =
      trace::enabled || checkers::sanitizing() || scheduler.on_switch_in || scheduler.on_switch_out;
}

SwitchCallback replace(SwitchCallback& slot, SwitchCallback callback) {
  const SwitchCallback previous = std::exchange(slot, callback);
  update_observed();
  return previous;
}

void call_back(SwitchCallback callback, Thread& thread) {
  if (!callback || thread.id == idle_id) return;
  scheduler.current = &thread;
  callback();
}

}  // namespace

void start_observers() {
  trace::take_census = take_census;
  trace::enabled = *trace::settings().path != '\0';
  trace_name(scheduler.primordial);  // the first event opens the file
  update_observed();
  if (checkers::sanitizing()) start_sanitizing();
}

SwitchCallback set_switch_out_callback(SwitchCallback callback) {
  return replace(scheduler.on_switch_out, callback);
}

SwitchCallback set_switch_in_callback(SwitchCallback callback) {
  return replace(scheduler.on_switch_in, callback);
}

[[gnu::noinline]] void enter_observed(Thread& self, Thread& next) {
  call_back(scheduler.on_switch_out, self);
  // A thread that stopped before the callback was set will not pass through the end of this
  // function when it goes on, so its turn is now.
  if (!next.observes_return) call_back(scheduler.on_switch_in, next);
  scheduler.current = &self;
  trace::record(trace::Kind::switch_to, self.id, next.id, scheduler.switches + 1);

  void* const sanitizer_state = checkers::sanitizing() ? sanitize_departure(self, next) : nullptr;
  self.observes_return = true;
  enter(self, next);
  self.observes_return = false;
  if (checkers::sanitizing()) checkers::finish_switch(sanitizer_state);

  trace::checkpoint();
  call_back(scheduler.on_switch_in, self);
}

void observe_first_run() {
  if (checkers::sanitizing()) checkers::finish_switch(nullptr);
}

}  // namespace weft
