/// @file
/// What a policy knows about a thread.
#pragma once

#include <type_traits>

#include <weft/sched/scheduler.hpp>

namespace weft::policies {

/// A place in the run queue. The lowest runs first, and equal ones in order of arrival.
using Rank = std::int64_t;

/// A thread, as a policy sees it.
struct Job final : Attachment {
  static constexpr auto tag = tag_of("job");
  explicit Job(Thread& thread, int priority = 0) : thread(thread), priority(priority) {}

  /// The policy's own record for this job: a small struct of numbers, which begin as zeros.
  template <class Notes>
  Notes& notes() {
    static_assert(sizeof(Notes) <= sizeof room && alignof(Notes) <= 8, "at most 32 bytes");
    static_assert(std::is_trivially_copyable_v<Notes>, "only plain numbers and pointers");
    return *std::launder(reinterpret_cast<Notes*>(room));
  }

  Thread& thread;
  int priority;        ///< A higher number is more urgent, for a policy that cares.
  Rank rank = 0;       ///< The last that the policy gave it.
  Nanos run_time = 0;  ///< How long its turns under this policy have lasted, by the clock.
  alignas(8) std::byte room[32] = {};
};

/// Records a priority in the trace.
inline void trace_priority(const Job& job) {
  trace::record(trace::Kind::priority, job.thread.id, static_cast<std::int64_t>(job.priority));
}

}  // namespace weft::policies
