#include <weft/sched/observers.hpp>

#include <pthread.h>

#include <cstdlib>

#include <weft/context/checkers.hpp>
#include <weft/sched/scheduler.hpp>
#include <weft/trace/settings.hpp>

namespace weft {
namespace {

using trace::Kind;

struct SanitizerState final : Attachment {
  static constexpr Type tag = Type::sanitizer;
  explicit SanitizerState(Thread& /*thread*/) : Attachment(tag) {}
  void* state = nullptr;
};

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

void trace_name(const Thread& thread) {
  if (*name_of(thread)) trace::record_text(Kind::name, thread.id, name_of(thread));
}

void trace_shared_stack(const Thread& thread) {
  const Stack& stack = *thread.stack;
  if (!stack.sharing) return;
  trace::record(Kind::shared_stack, thread.id, trace::address(stack.low), stack.memory().size(),
                !thread.evicted);
}

void trace_present(const Thread& thread) {
  if (trace::census_is_full()) return;
  const State state = thread.state;
  const bool parked = state == State::parked;
  const unsigned reason = parked ? static_cast<unsigned>(thread.reason) : 0;
  trace::record(Kind::present, thread.id, parked ? thread.object : 0, 0,
                static_cast<unsigned>(state) + 8 * reason);
  trace_name(thread);
  trace_shared_stack(thread);
  if (!parked) return;
  for (const Attachment* each = thread.attachments; each; each = each->next) each->describe();
  if (thread.reason == Reason::mutex) {
    trace::record(Kind::owner, thread.id, thread.object, wait_queue_of(thread)->owner);
  }
}

// The primordial thread stays in the list after it exits, but is nobody's zombie.
bool exists(const Thread& thread) { return thread.state != State::zombie || thread.joinable; }

bool take_census() {
  const Thread* self = scheduler.current;
  if (self->state != State::running) return false;  // in the middle of a switch
  std::uint64_t count = 0;
  for (const Thread& thread : scheduler.all) count += exists(thread) ? 1 : 0;
  trace::record(Kind::census, self->id, count, scheduler.switches);
  for (const Thread& thread : scheduler.run_queue) trace_present(thread);
  for (const Thread& thread : scheduler.all) {
    if (exists(thread) && thread.state != State::runnable) trace_present(thread);
  }
  return true;
}

// The sanitizer must be told where the OS thread's own stack is when a switch returns to it.
void locate_primordial_stack() {
  pthread_attr_t attributes;
  void* low = nullptr;
  std::size_t size = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return;
  pthread_attr_getstack(&attributes, &low, &size);
  pthread_attr_destroy(&attributes);
  scheduler.primordial_stack.low = static_cast<std::byte*>(low);
  scheduler.primordial_stack.high = scheduler.primordial_stack.low + size;
}

// The leak checker looks only at the running stack, but parked threads hold pointers too.
void show_stacks_to_leak_checker() {
  const auto show = [](const Thread& thread) {
    const Stack& stack = *thread.stack;
    auto* in_use = static_cast<std::byte*>(thread.context.stack_pointer);
    if (!stack.contains(in_use)) return;
    if (!thread.evicted) checkers::add_root({in_use, stack.high});
    const auto* kept = thread.find<SanitizerState>();
    if (!kept || thread.state == State::zombie || &thread == scheduler.current) return;
    checkers::add_moved_locals(kept->state, thread.evicted ? stack.sharing->saved_frames(thread)
                                                           : std::span(in_use, stack.high));
  };
  for (const Thread& thread : scheduler.all) show(thread);
  if (scheduler.ended) show(*scheduler.ended);
  if (scheduler.idle) show(*scheduler.idle);
}

}  // namespace

void start_observers() {
  trace::take_census = take_census;
  trace::enabled = *trace::settings().path != '\0';
  trace_name(scheduler.primordial);  // the first event opens the file
  update_observed();
  if (!checkers::sanitizing()) return;
  locate_primordial_stack();
  [[maybe_unused]] static const int registered = std::atexit(show_stacks_to_leak_checker);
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
  trace::record(Kind::switch_to, self.id, next.id, scheduler.switches + 1);

  SanitizerState* kept = nullptr;
  if (checkers::sanitizing()) {
    if (self.state != State::zombie || self.id == primordial_id) kept = self.get<SanitizerState>();
    checkers::start_switch(kept ? &kept->state : nullptr, next.stack->memory());
  }
  self.observes_return = true;
  enter(self, next);
  self.observes_return = false;
  if (checkers::sanitizing()) checkers::finish_switch(kept ? kept->state : nullptr);

  trace::checkpoint();
  call_back(scheduler.on_switch_in, self);
}

void observe_first_run() {
  if (checkers::sanitizing()) checkers::finish_switch(nullptr);
}

[[gnu::noinline]] void trace_creation(const Thread& thread, Site site) {
  trace::record(Kind::create, thread.id, scheduler.current->id, trace::address(site),
                (thread.joinable ? 1 : 0) + (thread.coroutine ? 2 : 0));
  trace_shared_stack(thread);
}

[[gnu::noinline]] void trace_end(const Thread& thread, bool reaped) {
  trace_name(thread);  // in case the ring has overwritten it
  if (reaped) {
    trace::record(Kind::reap, thread.id, scheduler.current->id);
  } else {
    trace::record(Kind::exit, thread.id, 0, 0, thread.joinable);
  }
}

}  // namespace weft
