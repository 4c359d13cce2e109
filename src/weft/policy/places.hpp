/// @file
/// Keeps the run queue in order of rank. The core still adds threads at the back and runs the one
/// at the front; before each switch, the newcomers are moved to their places.
///
///     front | a coroutine call under way | placed, in order of rank | newcomers | back
///
/// A coroutine and the resumers behind it are one job, that of the outermost. They move together.
#pragma once

#include <map>

#include <weft/policy/job.hpp>

#pragma GCC visibility push(hidden)  // not part of the API
namespace weft::policies {

struct Ticket {
  Rank rank = 0;
  std::uint64_t order = 0;  ///< Of arrival.
  auto operator<=>(const Ticket&) const = default;
};

/// The placed threads again, as a tree, which finds a newcomer's place in O(log n).
using Index = std::multimap<Ticket, Thread*>;

/// A thread's place in the run queue, and what is left of its turn.
struct Place final : Attachment {
  static constexpr auto tag = tag_of("place");
  explicit Place(Job& job) : job(job) {}
  ~Place() override;

  Job& job;
  Ticket ticket;
  Nanos slice_left = 0;
  bool keeps_slice = false;  ///< A more urgent job took over, and this one will have the rest.
  bool is_placed = false;
  Index::iterator entry;   ///< While it is placed.
  Index::node_type spare;  ///< Otherwise, so that a switch does not allocate.
};

Place& place_of(Thread& thread);
bool has_place(const Thread& thread);

/// The Place of the job that begins with this thread of the run queue.
Place& job_from(Thread& first);

/// Null if every job in the run queue has its place.
Thread* first_newcomer();

/// Moves the first newcomer to its place, and returns the next. `is_move` is only for the trace.
Thread* place_newcomer(Index& index, Thread& first, Ticket ticket, bool is_move = false);

/// Takes a job out of the index, and leaves it where it is in the run queue.
Place& unplace(Index& index, Thread& first);

/// Moves a job to the back of the run queue.
void move_to_back(Thread& first);

}  // namespace weft::policies
#pragma GCC visibility pop
