#include <weft/task/launch.hpp>

#include <cxxabi.h>

#include <exception>

namespace weft {

// A cancellation is an interrupt that stays pending for good.
bool Body::on_interrupt() {
  if (!cancelled) return true;
  Thread& self = this_thread();
  self.interrupted = true;
  const bool is_news = !std::exchange(told, true);
  const bool ended_wait = std::exchange(self.cause, Cause::thread) == Cause::interrupt;
  const std::type_info* handled = abi::__cxa_current_exception_type();
  if (std::uncaught_exceptions() > 0 || (handled && *handled == typeid(Cancelled))) {
    return is_news || ended_wait;  // a destructor or a handler is tidying up, and may wait
  }
  // Once it has been swallowed, this may be an ordinary destructor, where a throw would be fatal.
  if (refusals > 0) return --refusals, true;
  refusals = 8;
  throw Cancelled{};
}

}  // namespace weft
