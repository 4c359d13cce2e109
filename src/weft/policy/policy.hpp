/// @file
/// Who runs next. With no policy the run queue is in order of arrival. A policy ranks each thread
/// as it joins, and the queue is kept in order of rank.
#pragma once

#include <memory>
#include <string_view>

#include <weft/policy/job.hpp>
#include <weft/timer/timeout.hpp>

namespace weft {

/// Derive from this to write your own. Its functions run in the middle of a switch, so they must
/// not block, throw or call the scheduler.
class Policy {
 public:
  using Job = policies::Job;
  using Rank = policies::Rank;
  virtual ~Policy() = default;

  /// What traces and gdb call it.
  [[nodiscard]] virtual const char* name() const { return "custom"; }

  /// The job has been made or woken, has yielded, or has been stopped. Where does it stand?
  virtual Rank rank(Job& job) = 0;

  /// The job has been chosen. How long may it run before it must be ranked again?
  virtual Nanos slice(Job& /*job*/) { return never; }

  /// The job has just run for this long. One turn may be reported in many pieces.
  virtual void ran(Job& /*job*/, Nanos /*time*/) {}

  /// Should the first in the run queue take over before the running job's slice has ended? If so,
  /// the running job is ranked afresh, and stops only if the other is then ahead of it.
  virtual bool preempts(Job& /*first*/, Job& /*running*/) { return false; }
};

/// The time slice, unless WEFT_SLICE says otherwise.
inline constexpr std::chrono::milliseconds default_slice{10};

/// Gives this OS thread's scheduler a policy, in place of any other. EINVAL for null; ENOMEM.
Status set_policy(std::unique_ptr<Policy> policy);

/// The same, for one of the names that WEFT_POLICY takes. EINVAL for any other, or a slice of zero.
Status set_policy(std::string_view name, Timeout slice = default_slice, std::uint64_t seed = 1);

/// Changes a thread's priority, and so perhaps its place in the run queue. ENOMEM.
Status set_priority(Thread& thread, int priority);

/// 0 unless it has been given another.
inline int priority_of(const Thread& thread) {
  const auto* job = thread.attachments.find<policies::Job>();
  return job ? job->priority : 0;
}

}  // namespace weft
