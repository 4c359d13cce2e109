#include <weft/task/task.hpp>

#include <weft/task/exiting.hpp>

namespace weft {
namespace {

unsigned exceptions_in_flight() {
  this_thread();
  return scheduler.runtime.exceptions->uncaught;
}

}  // namespace

Beginning Beginning::now() { return {exceptions_in_flight(), watch_for_exit()}; }

bool Beginning::prepare_to_join(Thread& owned) const {
  if (is_exiting() && !in_exit) return false;
  if (exceptions_in_flight() > exceptions) dismiss(owned);
  return true;
}

}  // namespace weft
