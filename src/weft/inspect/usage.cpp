#include <weft/inspect/usage.hpp>

#include <sys/resource.h>

namespace weft {

constinit thread_local Nanos next_usage_sample = never;

namespace {

constexpr Nanos usage_period = 1'000'000;  // a sample takes two system calls

// By this the tools know that the program was not killed, and how long its last run was.
// At exit() it runs after the destructors of the program's globals, which may still join threads.
[[gnu::destructor(101)]] void take_last_usage_sample() {
  const bool has_file = trace::last_time() != 0;  // a forked child may have traced nothing
  if (next_usage_sample == never || !has_file) return;
  sample_usage(scheduler.current ? scheduler.current->id : primordial_id, true);
}

}  // namespace

void start_sampling_usage() {
  if (!trace::enabled || clock_is_virtual()) return;
  trace::before_closing = take_last_usage_sample;
  sample_usage(primordial_id);
}

void sample_usage(ThreadId thread, bool is_last) {
  rusage counts{};
  getrusage(RUSAGE_THREAD, &counts);  // its times are only as fresh as the OS's last tick
  const std::uint64_t stops = static_cast<std::uint64_t>(counts.ru_nivcsw) << 32 |
                              static_cast<std::uint32_t>(counts.ru_nvcsw);
  trace::record(trace::Kind::usage, thread, read_clock(CLOCK_THREAD_CPUTIME_ID), stops, is_last);
  next_usage_sample = is_last ? never : trace::last_time() + usage_period;
}

}  // namespace weft
