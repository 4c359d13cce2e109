#include <weft/task/exiting.hpp>

#include <cstdlib>

#include <weft/sched/scheduler.hpp>

namespace weft {
namespace {

constinit thread_local bool exit_has_begun = false;
constinit thread_local const Thread* leaver = nullptr;

void note_exit() {
  exit_has_begun = true;
  leaver = scheduler.current;
}

// exit() destroys its caller's thread_local objects before any static one.
struct Sentinel {
  ~Sentinel() { note_exit(); }
};

}  // namespace

bool watch_for_exit() {
  [[maybe_unused]] static thread_local const Sentinel sentinel;
  // For an exit() by some other OS thread.
  [[maybe_unused]] static const int registered = std::atexit(note_exit);
  return is_exiting();
}

bool is_exiting() {
  return exit_has_begun && (!leaver || !scheduler.current || scheduler.current == leaver);
}

}  // namespace weft
