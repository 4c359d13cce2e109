// Telling the trace which threads exist: as each comes and goes, and all at once in a census.
#include <weft/sched/observers.hpp>
#include <weft/sched/scheduler.hpp>

namespace weft {
namespace {

using trace::Kind;

void trace_shared_stack(const Thread& thread) {
  const Stack& stack = *thread.stack;
  if (!stack.sharing) return;
  trace::record(Kind::shared_stack, thread.id, trace::address(stack.low), stack.memory().size(),
                !thread.evicted);
}

void trace_present(const Thread& thread) {
  const State state = thread.state;
  const bool parked = state == State::parked;
  const unsigned reason = parked ? static_cast<unsigned>(thread.reason) : 0;
  trace::record(Kind::present, thread.id, parked ? thread.object : 0, 0,
                static_cast<unsigned>(state) + trace::presences * reason);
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

}  // namespace

void trace_name(const Thread& thread) {
  if (*name_of(thread)) trace::record_text(Kind::name, thread.id, name_of(thread));
}

bool take_census() {
  const Thread* self = scheduler.current;
  // Not while a switch may be under way: the next thread would be in no queue.
  if (self->state != State::running || self == scheduler.idle) return false;
  // No loop goes on past the room there is, or a small trace of many threads would crawl.
  std::uint64_t count = 0;
  for (const Thread& thread : scheduler.all) {
    if (exists(thread) && ++count > trace::census_room()) break;
  }
  trace::record(Kind::census, self->id, count, scheduler.switches);
  for (const Thread& thread : scheduler.run_queue) {
    if (trace::census_room() == 0) break;
    trace_present(thread);
  }
  for (const Thread& thread : scheduler.all) {
    if (trace::census_room() == 0) break;
    if (exists(thread) && thread.state != State::runnable) trace_present(thread);
  }
  return true;
}

[[gnu::noinline]] void trace_creation(const Thread& thread, Site site) {
  trace::record(Kind::create, thread.id, scheduler.current->id, trace::address(site),
                thread.joinable * trace::joinable_flag + thread.coroutine * trace::coroutine_flag);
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
