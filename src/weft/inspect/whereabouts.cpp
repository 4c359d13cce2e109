#include <weft/inspect/whereabouts.hpp>

#include <unwind.h>

#include <array>
#include <map>
#include <utility>

#include <weft/sched/scheduler.hpp>
#include <weft/trace/settings.hpp>

namespace weft {
namespace {

using Calls = std::array<std::uintptr_t, trace::most_callers>;  // innermost first, then zeros

struct WaitSite final : Attachment {
  static constexpr auto tag = tag_of("waitsite");
  Site site = nullptr;
};

struct WaitCallers final : Attachment {
  static constexpr auto tag = tag_of("calls");
  Site site = nullptr;
  Calls calls{};
};

// The primordial thread keeps the site and callers that made each thread, or first used an object.
struct Origins final : Attachment {
  static constexpr auto tag = tag_of("origins");
  std::map<const void*, std::pair<Site, Calls>> by_address;
};

// The frames above the function that holds `site`. If a tail call has taken that function's frame,
// they start inside Weft, and the tools pass over those as they do over wrappers.
Calls callers_of(Site site) {
  const void* known = std::exchange(trace::doubtful_caller, nullptr);
  if (known && site == trace::doubtful_site && !*trace::settings().wrappers) {
    return {trace::address(known)};
  }
  struct Walk {
    void* function;
    Calls calls{};
    std::size_t count = 0;
  } walk = {_Unwind_FindEnclosingFunction(const_cast<void*>(site))};
  const auto step = [](_Unwind_Context* frame, void* argument) {
    auto& [function, calls, count] = *static_cast<Walk*>(argument);
    if (count < calls.size()) calls[count] = _Unwind_GetIP(frame);
    ++count;
    if (function && _Unwind_GetRegionStart(frame) == trace::address(function)) {
      function = nullptr, calls = {}, count = 0;
    }
    return count < calls.size() * (function ? 2 : 1) ? _URC_NO_REASON : _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(step, &walk);
  return walk.calls;
}

bool is_doubtful(Site site) { return site == trace::doubtful_site && site; }

void trace_calls(ThreadId subject, const Calls& calls) {
  for (std::size_t i = 0; i < calls.size() && calls[i]; i += 2) {
    trace::record_at_once(trace::Kind::caller, subject, calls[i], calls[i + 1]);
  }
}

template <class T>
[[gnu::noinline]] T* add_quietly(Thread& thread) {
  const KeepErrno keep;
  return thread.attachments.add<T>();
}

template <class T>
T* own_attachment() {
  T* found = scheduler.current->attachments.find<T>();
  return found ? found : add_quietly<T>(*scheduler.current);
}

}  // namespace

void trace_callers(ThreadId subject, const void* made, Site site) {
  if (!*trace::settings().wrappers && !is_doubtful(site)) return;
  const KeepErrno keep;
  const Calls calls = callers_of(site);
  trace_calls(subject, calls);
  if (auto* origins = scheduler.primordial.attachments.get<Origins>())
    allocating([&] { origins->by_address[made] = {site, calls}; });
}

Line past_wrappers(const void* made, const Line& line) {
  const auto* origins = scheduler.primordial.attachments.find<Origins>();
  if (line.is_outside_wrappers || !origins || !origins->by_address.contains(made)) return line;
  const auto& [site, calls] = origins->by_address.at(made);
  Line found(site);
  for (std::size_t i = 0; i < calls.size() && calls[i] && !found.is_outside_wrappers; ++i) {
    found = Line(reinterpret_cast<Site>(calls[i]));  // NOLINT(performance-no-int-to-ptr)
  }
  return found.is_outside_wrappers ? found : line;
}

void trace_interrupted_calls() {
  struct Walk {
    Calls calls{};
    std::size_t count = 0;
  } walk;
  const auto step = [](_Unwind_Context* frame, void* argument) {
    auto& [calls, count] = *static_cast<Walk*>(argument);
    int interrupted = 0;  // then the address is no return address, but the instruction's own
    const std::uintptr_t address = _Unwind_GetIPInfo(frame, &interrupted);
    if (interrupted || count > 0) calls[count++] = address + interrupted;
    return count < calls.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(step, &walk);
  trace_calls(scheduler.current->id, walk.calls);
}

void keep_wait_site(Site site) {
  if (is_doubtful(site)) [[unlikely]]
    return keep_wait_site_and_callers(site);
  if (auto* place = own_attachment<WaitSite>()) place->site = site;
}

[[gnu::noinline]] void keep_wait_site_and_callers(Site site) {
  if (auto* place = own_attachment<WaitSite>()) place->site = site;
  if (auto* kept = own_attachment<WaitCallers>()) {
    kept->site = site;
    trace_calls(scheduler.current->id, kept->calls = callers_of(site));
  }
}

Site wait_site_of(const Thread& thread) {
  const auto* place = thread.attachments.find<WaitSite>();
  return place ? place->site : nullptr;
}

void repeat_callers(const Thread& thread) {
  const auto* kept = thread.attachments.find<WaitCallers>();
  if (kept && kept->site == wait_site_of(thread)) trace_calls(thread.id, kept->calls);
}

}  // namespace weft
