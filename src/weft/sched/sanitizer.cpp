// Telling AddressSanitizer about threads. None of this runs without it.
#include <pthread.h>

#include <cstdlib>

#include <weft/context/checkers.hpp>
#include <weft/sched/observers.hpp>
#include <weft/sched/scheduler.hpp>

namespace weft {
namespace {

struct SanitizerState final : Attachment {
  static constexpr Type tag = Type::sanitizer;
  explicit SanitizerState(Thread& /*thread*/) : Attachment(tag) {}
  void* state = nullptr;
};

// The sanitizer must be told where the OS thread's own stack is when a switch returns to it.
void locate_primordial_stack() {
  pthread_attr_t attributes;
  void* low = nullptr;
  std::size_t size = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return;
  pthread_attr_getstack(&attributes, &low, &size);
  pthread_attr_destroy(&attributes);
  scheduler.primordial_stack.low = static_cast<std::byte*>(low);
  scheduler.primordial_stack.high = scheduler.primordial_stack.low + size;
}

// The leak checker looks only at the running stack, but parked threads hold pointers too.
void show_stacks_to_leak_checker() {
  const auto show = [](const Thread& thread) {
    const Stack& stack = *thread.stack;
    auto* in_use = static_cast<std::byte*>(thread.context.stack_pointer);
    if (!stack.contains(in_use)) return;
    if (!thread.evicted) checkers::add_root({in_use, stack.high});
    const auto* kept = thread.find<SanitizerState>();
    if (!kept || thread.state == State::zombie || &thread == scheduler.current) return;
    checkers::add_moved_locals(kept->state, thread.evicted ? stack.sharing->saved_frames(thread)
                                                           : std::span(in_use, stack.high));
  };
  for (const Thread& thread : scheduler.all) show(thread);
  if (scheduler.ended) show(*scheduler.ended);
  if (scheduler.idle) show(*scheduler.idle);
}

}  // namespace

void start_sanitizing() {
  locate_primordial_stack();
  [[maybe_unused]] static const int registered = std::atexit(show_stacks_to_leak_checker);
}

// The state is returned, not only attached, since there may be no memory for the attachment.
[[gnu::no_sanitize_address]] void* sanitize_departure(Thread& self, const Thread& next) {
  const bool will_return = self.state != State::zombie || self.id == primordial_id;
  auto* kept = will_return ? self.get<SanitizerState>() : nullptr;
  void* state = nullptr;
  checkers::start_switch(will_return ? &state : nullptr, next.stack->memory());
  if (kept) kept->state = state;
  return state;
}

}  // namespace weft
