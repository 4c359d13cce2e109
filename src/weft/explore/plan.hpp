/// @file
/// What one run is told, and what it tells back. tools/weft/explore/protocol.py has the same
/// layouts.
#pragma once

#include <array>
#include <functional>

#include <weft/sched/scheduler.hpp>

#pragma GCC visibility push(hidden)  // not part of the API
namespace weft::explore {

/// As a choice: let the clock go on to the next deadline, although some thread could run.
inline constexpr ThreadId the_clock = 0;

/// A place in the code is known by its offset in a page, which is the same at any load address.
inline constexpr std::uint64_t site_count = 0x1000;

/// A choice that is not the usual one. Usually the running thread goes on, and when it stops, the
/// front of the queue is next. Each thread counts its own turns to choose, so a decision keeps
/// its meaning when others are taken out.
struct Decision {
  std::uint64_t thread, turn;
  std::uint64_t site;  ///< Of a preemption, plus site_count; otherwise 0.
  std::uint64_t choice;
};

struct Plan {
  std::uint64_t seed = 0;  ///< Makes up the decisions; with 0, the given ones are followed.
  std::uint64_t runs = 0;  ///< Of this seed and the ones after it.
  std::uint64_t span = 0;  ///< About how many steps the program takes.
  std::uint64_t most = 0;  ///< Preemptions that the seed may make.
  std::uint64_t fair = 0;  ///< From this step on, time slices take over.
  std::uint64_t limit = UINT64_MAX;  ///< The run is stopped at this step.
  Nanos delay = 0;                   ///< How far the clock may go on while a thread could run.
  std::uint64_t decisions = 0;
};

/// Why a run did not end by itself.
enum class Cut : std::uint64_t { none, deadlock, steps, time, blocked, output, input, refused };

struct Outcome {
  std::uint64_t status = 0;  ///< From waitpid.
  Cut cut = Cut::none;
  std::uint64_t steps = 0;
  std::uint64_t progress = 0;  ///< The last step that was more than a wait for another thread.
  std::uint64_t choices = 0;   ///< Turns at which there was more than one thing to choose.
  std::uint64_t preemptions = 0, slices = 0, lost_updates = 0;
  std::uint64_t fair = 0;  ///< The plan's, or sooner if there was no room for more decisions.
  std::uint64_t decisions = 0;
  std::uint64_t output = 0;  ///< Bytes.
};

/// A run shares this with the process that forked it, so that it outlasts a crash.
struct Ledger {
  Plan plan;
  Outcome outcome;
  std::array<Decision, 1 << 15> made, given;
};

/// Tells this build of the program, with these arguments, from others.
std::uint64_t fingerprint(char** arguments);

/// Fills the plan and its decisions from a schedule file, or refuses it.
void read_schedule(const char* path, std::uint64_t program, Ledger& ledger);
[[noreturn]] void refuse_schedule(const char* why);

/// Forks a run for each plan that `weft explore` sends. It returns only in those runs.
Ledger& serve(const char* descriptors, std::uint64_t program);

/// As fork and wait, again and again, but quicker. It returns only in the runs. After each, this
/// process is as it was, and `goes_on` is given the run's status. The process ends when that says
/// no, and also, with no call, after a run that was slow or cannot be undone.
void run_and_rewind(const std::function<bool(int)>& goes_on);

/// Scatters the bits of a number. This is the SplitMix64 function.
constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

}  // namespace weft::explore
#pragma GCC visibility pop
