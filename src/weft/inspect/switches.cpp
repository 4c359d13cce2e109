// The detour that shows every switch to the trace, the callbacks and the memory checkers. No thread
// has it until one of those is at work.
#include <weft/inspect/switches.hpp>

#include <weft/inspect/checkers.hpp>
#include <weft/inspect/inspect.hpp>
#include <weft/inspect/kinds.hpp>
#include <weft/inspect/usage.hpp>
#include <weft/timer/idle.hpp>

namespace weft {
namespace {

constinit thread_local SwitchCallback on_switch_out = nullptr, on_switch_in = nullptr;

// A thread has this once it has stopped with on_switch_in set.
struct Return final : Attachment {
  static constexpr auto tag = tag_of("return");
  bool calls_back = false;  // it will call on_switch_in itself when it goes on
};

void call_back(SwitchCallback callback, Thread& thread) {
  if (!callback || thread.id == idle_id) return;
  scheduler.current = &thread;
  callback();
}

// A thread that stopped before the callback was set does not know of it, so its turn is now.
void call_back_for(Thread& next) {
  const Return* way_back = next.attachments.find<Return>();
  if (!(way_back && way_back->calls_back) && has_started(next)) call_back(on_switch_in, next);
}

void observed_switch(Thread& self, Thread& next) {
  call_back(on_switch_out, self);
  scheduler.current = &self;  // it is not running, which keeps a census away
  if (self.state == State::parked && self.id != idle_id && !on_switch_out) {  // after its `park`
    trace::record_at_once(trace::Kind::switch_to, self.id, next.id, scheduler.switches);
  } else {
    trace::record(trace::Kind::switch_to, self.id, next.id, scheduler.switches);
  }
  sample_usage_if_due(self.id);
  Return* way_back = nullptr;
  if (on_switch_in) {
    call_back_for(next);
    const KeepErrno keep;
    if ((way_back = self.attachments.get<Return>())) way_back->calls_back = true;
  }

  scheduler.current = &next;
  const bool shared = sharing.find_frames && frames_of(next).on_shared_stack;
  // From here on, a thread that is ending has lost any locals that the sanitizer had moved.
  void* const checker_state = checkers::at_work ? check_departure(self, next) : nullptr;
  if (shared) {
    sharing.switch_to(self, next);
  } else {
    switch_context(self.context, next.context, scheduler.runtime);
  }
  if (checkers::at_work) check_return(checker_state);

  trace::checkpoint();
  if (way_back && std::exchange(way_back->calls_back, false)) call_back(on_switch_in, self);
}

void observe_switches() {
  scheduler.detour = observed_switch;
  for (Thread& thread : scheduler.all) thread.detour = observed_switch;
}

SwitchCallback replace(SwitchCallback& slot, SwitchCallback callback) {
  if (callback && !scheduler.detour) observe_switches();
  return std::exchange(slot, callback);
}

}  // namespace

void start_observing_switches() {
  if (trace::enabled || checkers::at_work || on_switch_in || on_switch_out) observe_switches();
}

SwitchCallback set_switch_out_callback(SwitchCallback callback) {
  return replace(on_switch_out, callback);
}

SwitchCallback set_switch_in_callback(SwitchCallback callback) {
  return replace(on_switch_in, callback);
}

}  // namespace weft
