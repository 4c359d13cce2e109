#include <weft/policy/turns.hpp>

#include <weft/inspect/census.hpp>
#include <weft/inspect/kinds.hpp>
#include <weft/timer/idle.hpp>

namespace weft {
namespace policies {

constinit thread_local Turns* turns = nullptr;

namespace {

// On the virtual clock a job that spins on yield takes no time, but it must still sink.
constexpr Nanos virtual_yield = 1'000;

Ticket new_ticket(Place& place) { return {turns->policy->rank(place.job), ++turns->arrivals}; }

void place_newcomers(bool is_move = false) {
  for (Thread* first = first_newcomer(); first;) {
    first = place_newcomer(turns->index, *first, new_ticket(job_from(*first)), is_move);
  }
}

// Tells the policy of the time since it was last told.
void charge(Nanos extra = 0) {
  const Nanos time = now(), used = time - std::exchange(turns->charged_until, time) + extra;
  if (!turns->running || scheduler.current == idle.thread || used == 0) return;
  turns->running->job.run_time += used;
  turns->running->slice_left -= used;
  turns->policy->ran(turns->running->job, used);
}

void begin_turn(Place& place) {
  const Nanos slice = std::max<Nanos>(turns->policy->slice(place.job), 1);
  const bool goes_on = std::exchange(place.keeps_slice, false);
  place.slice_left = goes_on ? std::min(place.slice_left, slice) : slice;
  turns->running = &place;
  turns->began = turns->charged_until;
}

// For the job that is running already, and so has not come through the run queue.
void begin_turn(Place& place, Ticket ticket) {
  place.ticket = ticket;
  place.job.rank = ticket.rank;
  begin_turn(place);
}

// The scheduler's find_work.
void find_ranked_work() {
  const Thread& self = *scheduler.current;
  const bool yields = self.state == State::runnable && !is_resuming(self) && !has_place(self);
  const bool spins = yields && clock_is_virtual() && now() == turns->began;
  charge(spins ? virtual_yield : 0);
  turns->find_work();
  place_newcomers();
  Thread& next = *scheduler.run_queue.first;
  if (has_place(next)) begin_turn(unplace(turns->index, next));
}

Place& running_job() {
  Thread* first = scheduler.run_queue.first;
  return first && is_resuming(*first) ? job_from(*first) : place_of(this_thread());
}

void preempt(Place& place, Ticket ticket, const Place* rival, Site site) {
  Thread& self = this_thread();
  const auto why = rival ? trace::Preemption::urgent : trace::Preemption::slice;
  trace::record(trace::Kind::preempt, self.id, rival ? rival->job.thread.id : 0,
                trace::address(site), static_cast<unsigned>(why));
  place.keeps_slice = rival != nullptr;
  self.why = {};
  run_next(self);  // to join its resumers, if it has any
  move_to_back(self);
  place_newcomer(turns->index, self, ticket);
  schedule();
}

void trace_policy() { trace::record_text(trace::Kind::policy, this_thread().id, turns->name); }

void trace_job(const Thread& thread) {
  if (priority_of(thread) != 0) trace_priority(*thread.attachments.find<Job>());
  if (!has_place(thread) || is_resuming(thread)) return;
  const Ticket ticket = thread.attachments.find<Place>()->ticket;
  trace::record(trace::Kind::rank, thread.id, ticket.rank, ticket.order);
}

Status start_turns() {
  if (const Status started = start_idle_thread(); !started) return started;
  if (turns) return {};  // perhaps only just, by WEFT_POLICY
  turns = idle.thread->attachments.add<Turns>();
  if (!turns) return Error{ENOMEM};
  turns->find_work = std::exchange(scheduler.find_work, find_ranked_work);
  scheduler.watchful = idle.always_watchful = true;
  census_extras = {trace_policy, trace_job};
  return {};
}

}  // namespace

Place::~Place() {
  if (!turns) return;
  if (is_placed) turns->index.erase(entry);
  if (turns->running == this) turns->running = nullptr;
}

Turns::~Turns() {
  turns = nullptr;
  census_extras = {};
}

Nanos offer_processor(Site site) {
  charge();
  place_newcomers();
  Place& place = running_job();
  if (turns->running != &place) begin_turn(place, new_ticket(place));
  Place* first = turns->index.empty() ? nullptr : &job_from(*turns->index.begin()->second);

  if (place.slice_left <= 0) {
    const Ticket ticket = new_ticket(place);
    const bool is_chosen_again = !first || ticket < first->ticket;
    is_chosen_again ? begin_turn(place, ticket) : preempt(place, ticket, nullptr, site);
  } else if (first && turns->policy->preempts(first->job, place.job)) {
    // It keeps its place among its equals.
    const Ticket ticket = {turns->policy->rank(place.job), place.ticket.order};
    if (first->ticket < ticket) preempt(place, ticket, first, site);
  }
  return turns->running ? turns->running->slice_left : 0;
}

}  // namespace policies

Status set_policy(std::unique_ptr<Policy> policy) {
  using namespace policies;
  if (!policy) return Error{EINVAL};
  if (const Status started = start_turns(); !started) return started;
  turns->policy = std::move(policy);
  turns->name = turns->policy->name();
  trace_policy();
  while (!turns->index.empty()) unplace(turns->index, *turns->index.begin()->second);
  for (const Thread& thread : scheduler.all) {
    if (Job* job = thread.attachments.find<Job>()) {
      job->run_time = 0;
      std::ranges::fill(job->room, std::byte{});
    }
  }
  turns->charged_until = now();
  begin_turn(running_job(), new_ticket(running_job()));
  place_newcomers(true);
  return {};
}

Status set_priority(Thread& thread, int priority) {
  using namespace policies;
  if (thread.scheduler_id != scheduler.id) blame("sets the priority of another OS thread's thread");
  if (priority_of(thread) == priority) return {};
  Job* job = thread.attachments.get<Job>(thread);
  if (!job) return Error{ENOMEM};
  if (turns) charge();  // at the old priority
  job->priority = priority;
  trace_priority(*job);
  if (!has_place(thread)) return {};

  place_newcomers();
  Thread* first = &thread;
  while (is_resuming(*first) && first->in_queue.previous) first = first->in_queue.previous;
  Place& place = unplace(turns->index, *first);
  move_to_back(*first);
  place_newcomer(turns->index, *first, new_ticket(place), true);
  return {};
}

}  // namespace weft
