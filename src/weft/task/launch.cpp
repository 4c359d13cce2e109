#include <weft/task/launch.hpp>

#include <cxxabi.h>

#include <cstring>
#include <exception>

#include <weft/inspect/checkers.hpp>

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

[[gnu::noinline]] bool prepare_to_search(std::span<std::byte> closure) {
  if (!frames_of(this_thread()).on_shared_stack) return false;
  explicit_bzero(closure.data(), closure.size());
  return true;
}

void refuse_shared_locals(std::span<std::byte> closure) {
  const Thread& self = this_thread();
  for (; closure.size() >= sizeof(void*); closure = closure.subspan(sizeof(void*))) {
    const void* word = nullptr;
    std::memcpy(&word, closure.data(), sizeof word);
    checkers::may_be_padding(std::as_writable_bytes(std::span(&word, 1)));
    if (!self.stack->contains(word)) continue;
    blame(
        "is on a shared stack, and gives a new thread a reference to one of its locals, which "
        "move away when it stops; capture by value, or keep them on the heap");
  }
}

}  // namespace weft
