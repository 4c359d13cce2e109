// Telling AddressSanitizer and valgrind about threads. None of this runs without one of them.
#include <pthread.h>

#include <cstdlib>

#include <weft/inspect/checkers.hpp>
#include <weft/inspect/inspect.hpp>
#include <weft/inspect/kinds.hpp>
#include <weft/poll/epoll.hpp>
#include <weft/stack/guard.hpp>

namespace weft {
namespace {

// A private stack is known to the checkers from its thread's first run until the thread is freed.
struct KnownStack final : Attachment {
  static constexpr auto tag = tag_of("stack");
  explicit KnownStack(checkers::Memory memory) : memory(memory) {}
  ~KnownStack() override { checkers::remove_stack(id, memory); }

  checkers::Memory memory;
  unsigned id = checkers::add_stack(memory);
};

struct SanitizerState final : Attachment {
  static constexpr auto tag = tag_of("asan");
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
    const Frames frames = frames_of(thread);
    if (!frames.evicted && !frames.bytes.empty()) checkers::add_root(frames.bytes);
    const auto* kept = thread.attachments.find<SanitizerState>();
    if (!kept || thread.state == State::zombie || &thread == scheduler.current) return;
    checkers::add_moved_locals(kept->state, frames.bytes);
  };
  for (const Thread& thread : scheduler.all) show(thread);
  if (scheduler.ended) show(*scheduler.ended);
}

// A new thread does not come back through a detour, so this stands in for its entry function.
thread_local void* (*true_entry)(void*) = nullptr;

void* finish_first_switch(void* argument) {
  checkers::finish_switch(nullptr);
  scheduler.current->entry = true_entry;
  return true_entry(argument);
}

[[gnu::constructor(101)]] void spare_valgrind() {
  if (!checkers::under_valgrind()) return;
  guard_advice_works() = false;  // it would walk into guards that it cannot see
  Epoll::has_pwait2 = false;     // older ones warn about it
}

}  // namespace

void start_checkers() {
  if (!checkers::sanitizing()) return;
  locate_primordial_stack();
  [[maybe_unused]] static const int registered = std::atexit(show_stacks_to_leak_checker);
}

// The state is returned, not only attached, since there may be no memory for the attachment.
[[gnu::no_sanitize_address]] void* check_departure(Thread& self, Thread& next) {
  const KeepErrno keep;
  const bool first_run = !has_started(next);
  if (first_run && !frames_of(next).on_shared_stack) {
    next.attachments.add<KnownStack>(next.stack->memory());
  }
  if (!checkers::sanitizing()) return nullptr;

  if (first_run) true_entry = std::exchange(next.entry, finish_first_switch);
  const bool will_return = self.state != State::zombie || self.id == primordial_id;
  auto* kept = will_return ? self.attachments.get<SanitizerState>() : nullptr;
  void* state = nullptr;
  checkers::start_switch(will_return ? &state : nullptr, next.stack->memory());
  if (kept) kept->state = state;
  return state;
}

void check_return(void* state) {
  if (checkers::sanitizing()) checkers::finish_switch(state);
}

}  // namespace weft
