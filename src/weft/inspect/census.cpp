#include <weft/inspect/census.hpp>

#include <weft/inspect/descriptors.hpp>
#include <weft/inspect/inspect.hpp>
#include <weft/inspect/kinds.hpp>
#include <weft/inspect/names.hpp>
#include <weft/inspect/whereabouts.hpp>
#include <weft/poll/watches.hpp>

namespace weft {

constinit thread_local CensusExtras census_extras;

namespace {

using trace::Kind;
using trace::Presence;

// Repeats the records that came just before the thread parked.
void trace_wait(const Thread& thread) {
  const Timer* timer = thread.attachments.find<Timer>();
  if (timer && timer->due.deadline != never) {
    trace::record(Kind::timer, thread.id, timer->due.deadline);
  }
  if (const Watches* watches = thread.attachments.find<Watches>()) {
    for (const Watch& watch : watches->list) {
      trace::record(Kind::watch, thread.id, watch.fd, watch.events);
      if (!watch.link.previous && trace::census_room() > 0) trace_descriptor(watch.fd, true);
    }
  }
  const WaitQueue* object = awaited_object(thread);
  if (const ThreadId holder = awaited_holder(thread)) {
    trace::record(Kind::owner, thread.id, trace::address(object), holder,
                  awaited_mutex(thread) ? 0 : static_cast<unsigned>(thread.why.reason));
  }
  if (object && object->first == &thread) repeat_first_use(*object);
}

Presence presence_of(const Thread& thread) {
  switch (thread.state) {
    case State::running: return Presence::running;
    case State::runnable: return is_resuming(thread) ? Presence::parked : Presence::runnable;
    case State::parked: return Presence::parked;
    default: return Presence::zombie;
  }
}

void trace_present(const Thread& thread) {
  const Presence state = presence_of(thread);
  const Why why = state == Presence::parked ? thread.why : Why{};
  const bool in_queue = thread.state == State::parked && thread.waiting_in;
  trace::record(
      Kind::present, thread.id, in_queue ? trace::address(thread.waiting_in) : why.object,
      state == Presence::parked ? trace::address(wait_site_of(thread)) : 0,
      static_cast<unsigned>(state) + trace::presences * static_cast<unsigned>(why.reason));
  if (state == Presence::parked) repeat_callers(thread);
  trace_start(thread);
  trace_name(thread);
  trace_shared_stack(thread);
  if (thread.state == State::parked) trace_wait(thread);
  if (census_extras.thread) census_extras.thread(thread);
}

// The primordial thread stays in the list after it exits, but is nobody's zombie.
bool is_listed(const Thread& thread) {
  return thread.id != idle_id && (thread.state != State::zombie || thread.id != primordial_id);
}

}  // namespace

void trace_shared_stack(const Thread& thread) {
  const Frames frames = frames_of(thread);
  if (!frames.on_shared_stack) return;
  trace::record(Kind::shared_stack, thread.id, trace::address(thread.stack->low),
                thread.stack->memory().size(), !frames.evicted);
}

bool take_census() {
  const Thread* self = scheduler.current;
  // Not while a switch may be under way: the next thread would be in no queue.
  if (!self || self->state != State::running || self->id == idle_id) return false;
  // No loop goes on past the room there is, or a small trace of many threads would crawl.
  std::uint64_t count = 0;
  for (const Thread& thread : scheduler.all) {
    if (is_listed(thread) && ++count > trace::census_room()) break;
  }
  trace::record(Kind::census, self->id, count, scheduler.switches);
  if (census_extras.begin) census_extras.begin();
  for (const Thread& thread : scheduler.run_queue) {
    if (trace::census_room() == 0) break;
    trace_present(thread);
  }
  for (const Thread& thread : scheduler.all) {
    if (trace::census_room() == 0) break;
    if (is_listed(thread) && thread.state != State::runnable) trace_present(thread);
  }
  repeat_object_names();
  return true;
}

}  // namespace weft
