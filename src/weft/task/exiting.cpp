#include <weft/task/exiting.hpp>

#include <atomic>
#include <cstdlib>

namespace weft {
namespace {

std::atomic<bool> process_exiting = false;
constinit thread_local bool os_thread_exiting = false;

// exit() destroys its caller's thread_local objects before any static one.
struct Sentinel {
  ~Sentinel() { os_thread_exiting = true; }
};

}  // namespace

void watch_for_exit() {
  [[maybe_unused]] static thread_local const Sentinel sentinel;
  // For an exit() by some other OS thread.
  [[maybe_unused]] static const int registered = std::atexit([] { process_exiting = true; });
}

bool is_exiting() { return os_thread_exiting || process_exiting; }

}  // namespace weft
