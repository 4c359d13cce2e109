// A policy of the step's own. The exercise replaces its last three functions.
#pragma once

#include <weft/policy/policy.hpp>

// How much processor time a thread says that it will need, in all.
struct Declaration final : weft::Attachment {
  static constexpr auto tag = weft::tag_of("declared");
  weft::Nanos length = 0;
};

// Call it before the thread first runs.
inline void declare(weft::Thread& thread, std::chrono::nanoseconds length) {
  auto* declaration = thread.attachments.get<Declaration>();
  if (!declaration) weft::panic("no memory for a declaration");
  declaration->length = length.count();
}

// 0 if the job has declared nothing.
inline weft::Nanos declared(const weft::Policy::Job& job) {
  const auto* declaration = job.thread.attachments.find<Declaration>();
  return declaration ? declaration->length : 0;
}

class Shortest : public weft::Policy {
 public:
  using Nanos = weft::Nanos;

  [[nodiscard]] const char* name() const override { return "shortest"; }

  Rank rank(Job& job) override { return declared(job); }

  Nanos slice(Job& /*job*/) override { return weft::never; }

  bool preempts(Job& /*first*/, Job& /*running*/) override { return false; }
};
