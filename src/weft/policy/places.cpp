#include <weft/policy/places.hpp>

#include <weft/inspect/kinds.hpp>
#include <weft/timer/idle.hpp>

namespace weft::policies {
namespace {

// Calls `visit` on each thread of a job, which it may move. Returns the thread after them.
Thread* for_each_of_job(Thread& first, auto visit) {
  Thread* next = &first;
  do {
    visit(*std::exchange(next, next->in_queue.next));
  } while (next && is_resuming(*next));
  return next;
}

void move_before(Thread& thread, Thread& later) {
  ThreadQueue& queue = scheduler.run_queue;
  queue.remove(thread);
  thread.in_queue = {&later, std::exchange(later.in_queue.previous, &thread)};
  (thread.in_queue.previous ? thread.in_queue.previous->in_queue.next : queue.first) = &thread;
}

bool stays_in_front(const Thread& thread) {
  return thread.id == idle_id || is_resuming(thread) || thread.why.reason == Reason::suspended;
}

}  // namespace

Place& place_of(Thread& thread) {
  if (auto* place = thread.attachments.find<Place>()) return *place;
  Job* job = thread.attachments.get<Job>(thread);
  Place* place = job ? thread.attachments.add<Place>(*job) : nullptr;
  Index nursery;
  if (!place || !allocating([&] { place->spare = nursery.extract(nursery.emplace()); })) {
    panic("no memory to rank a thread");  // in the middle of a switch, there is nobody to tell
  }
  return *place;
}

bool has_place(const Thread& thread) {
  const auto* place = thread.attachments.find<Place>();
  return place && place->is_placed;
}

Place& job_from(Thread& first) {
  Thread* last = &first;
  for_each_of_job(first, [&](Thread& each) { last = &each; });
  return place_of(*last);
}

Thread* first_newcomer() {
  Thread* first = nullptr;
  for (Thread* each = scheduler.run_queue.last; each && !has_place(*each);) {
    first = std::exchange(each, each->in_queue.previous);
  }
  if (first != scheduler.run_queue.first) return first;
  while (first && stays_in_front(*first)) first = first->in_queue.next;
  return first;
}

Thread* place_newcomer(Index& index, Thread& first, Ticket ticket, bool is_move) {
  trace::record(trace::Kind::rank, first.id, ticket.rank, ticket.order, is_move);
  return for_each_of_job(first, [&](Thread& thread) {
    Place& place = place_of(thread);
    place.job.rank = ticket.rank;
    place.spare.key() = place.ticket = ticket;
    place.spare.mapped() = &thread;
    place.entry = index.insert(index.end(), std::move(place.spare));
    place.is_placed = true;
    if (&thread != index.rbegin()->second) move_before(thread, *std::next(place.entry)->second);
  });
}

Place& unplace(Index& index, Thread& first) {
  Place* place = nullptr;
  for_each_of_job(first, [&](Thread& thread) {
    place = &place_of(thread);
    place->spare = index.extract(place->entry);
    place->is_placed = false;
  });
  return *place;
}

void move_to_back(Thread& first) {
  ThreadQueue job;
  for_each_of_job(first, [&](Thread& thread) {
    scheduler.run_queue.remove(thread);
    job.push_back(thread);
  });
  while (!job.empty()) scheduler.run_queue.push_back(job.pop_front());
}

}  // namespace weft::policies
