#include <weft/coro/shared_stacks.hpp>

#include <cstdlib>
#include <cstring>
#include <vector>

#include <weft/base/report.hpp>
#include <weft/context/checkers.hpp>

namespace weft {

// An evicted thread's frames follow this header.
struct alignas(16) SavedBytes {
  std::size_t capacity;
  std::byte* bytes() { return reinterpret_cast<std::byte*>(this + 1); }
};

namespace {

const bool checked = checkers::sanitizing() || checkers::under_valgrind();

bool has_started(const Thread& thread) { return thread.context.stack_pointer != nullptr; }

// The part of its stack that a stopped thread is using: from its stack pointer to the top.
std::span<std::byte> live_bytes(const Thread& thread) {
  return {static_cast<std::byte*>(thread.context.stack_pointer), thread.stack->high};
}

[[gnu::noinline]] void resize_buffer(Thread& thread, std::size_t size) {
  const int callers_errno = errno;
  std::free(thread.saved);
  thread.saved = static_cast<SavedBytes*>(std::malloc(sizeof(SavedBytes) + size));
  // This is the middle of a switch, so there is no call that could return the error.
  if (!thread.saved) panic("no memory to save %zu bytes of %s", size, Label(thread).text);
  thread.saved->capacity = size;
  errno = callers_errno;
}

// Frames come in multiples of 16 bytes. For a few, pieces of that size beat memcpy, whose wide
// loads must wait for the narrow stores that the switch has only just made.
void copy_frames(std::byte* to, const std::byte* from, std::size_t size) {
  if (size > 512) return void(std::memcpy(to, from, size));
#pragma GCC unroll 32
  for (std::size_t done = 0; done < 512; done += 16) {
    if (done == size) return;
    std::memcpy(to + done, from + done, 16);
  }
}

// Moves the occupant's frames off its stack.
void copy_out(Thread& thread) {
  const std::span<std::byte> live = live_bytes(thread);
  trace::record(trace::Kind::copy_out, thread.id, trace::address(thread.stack->low), live.size());
  const SavedBytes* old = thread.saved;
  const bool fits = old && live.size() <= old->capacity && live.size() >= old->capacity / 4;
  if (!fits) resize_buffer(thread, live.size());
  copy_frames(thread.saved->bytes(), live.data(), live.size());
}

// Puts an evicted thread's frames back at the addresses they came from.
void copy_in(Thread& thread) {
  const std::span<std::byte> live = live_bytes(thread);
  trace::record(trace::Kind::copy_in, thread.id, trace::address(thread.stack->low), live.size());
  if (checked) checkers::expect_frames(live);
  copy_frames(live.data(), thread.saved->bytes(), live.size());
}

// Whoever woke such a thread would write into the frames of the stack's next occupant.
[[gnu::cold, gnu::noinline]] void refuse_queue_on_stack(const Thread& thread) {
  panic("%s waits on a condition or mutex that is on its shared stack; move it off the stack",
        Label(thread).text);
}

void vacate(Stack& stack) {
  if (checked) checkers::forget_frames(live_bytes(*stack.occupant));
  stack.occupant->evicted = true;
}

// Makes `next` the occupant of its stack. The caller must be running on some other stack.
void replace_occupant(Thread& next) {
  Stack& stack = *next.stack;
  if (Thread* occupant = stack.occupant) {
    if (occupant->state == State::parked && stack.contains(wait_queue_of(*occupant))) {
      refuse_queue_on_stack(*occupant);
    }
    vacate(stack);
    if (occupant->state != State::zombie) copy_out(*occupant);
  }
  if (has_started(next)) {
    copy_in(next);
  } else {
    trace::record(trace::Kind::copy_in, next.id, trace::address(stack.low));
    if (checked) checkers::expect_frames(stack.memory().last(sizeof(SavedFrame)));
    make_first_frame(next, next.first_float_mode);
    next.saved = nullptr;
  }
  stack.occupant = &next;
  next.evicted = false;
}

struct StackSet final : StackSharing {
  ~StackSet() {
    for (Stack* stack : stacks) {
      stack->sharing = nullptr;
      release_stack(*stack);
    }
    if (mover_stack) release_stack(*mover_stack);
  }

  Thread* add_thread() override {
    auto* thread = new (std::nothrow) Thread;
    if (!thread) return nullptr;
    thread->stack = stacks[threads_added++ % stacks.size()];
    thread->evicted = true;
    ++users;
    return thread;
  }

  void remove_thread(Thread& thread) override {
    discard_frames(thread);
    delete &thread;
    drop_user();
  }

  std::span<std::byte> saved_frames(const Thread& thread) override {
    return {thread.saved->bytes(), live_bytes(thread).size()};
  }

  // A thread cannot overwrite the stack it is standing on. So when both are on one stack, the
  // switch goes by way of the mover, a context with a small stack of its own.
  [[gnu::flatten, gnu::noinline]] void switch_to_evicted(Thread& self, Thread& next) override {
    if (self.stack == next.stack) return switch_context(self.context, mover, scheduler.runtime);
    replace_occupant(next);
    switch_context(self.context, next.context, scheduler.runtime);
  }

  [[noreturn]] static void mover_main(void* set) {
    for (;;) {
      Thread& next = *scheduler.current;
      replace_occupant(next);
      switch_context(static_cast<StackSet*>(set)->mover, next.context, scheduler.runtime);
    }
  }

  void drop_user() {
    if (--users == 0) delete this;
  }

  std::vector<Stack*> stacks;
  std::size_t threads_added = 0;
  std::size_t users = 1;  // its threads, and its SharedStacks
  Stack* mover_stack = nullptr;
  Context mover;
};

}  // namespace

Result<SharedStacks> SharedStacks::create(std::size_t count, std::size_t size) {
  if (count == 0 || count > std::size_t{1} << 24) return Error{EINVAL};
  SharedStacks handle;
  auto* set = new (std::nothrow) StackSet;
  handle.set_.reset(set);
  if (!set || !allocating([&] { set->stacks.reserve(count); })) return Error{ENOMEM};
  while (set->stacks.size() < count) {
    const Result<Stack*> stack = acquire_stack(size);
    if (!stack) return stack.error();
    (*stack)->sharing = set;
    set->stacks.push_back(*stack);
  }
  const Result<Stack*> mover_stack = acquire_stack(default_stack_size);
  if (!mover_stack) return mover_stack.error();
  set->mover_stack = *mover_stack;
  FloatMode float_mode{};
  store_float_mode(float_mode);
  set->mover = make_context(set->mover_stack->high, StackSet::mover_main, set, float_mode);
  return handle;
}

void SharedStacks::Disown::operator()(StackSharing* set) const {
  static_cast<StackSet*>(set)->drop_user();
}

void discard_frames(Thread& thread) {
  if (!has_started(thread)) return;
  if (thread.stack->occupant == &thread) {
    vacate(*thread.stack);
    thread.stack->occupant = nullptr;
  }
  std::free(std::exchange(thread.saved, nullptr));
  thread.context = {};
}

}  // namespace weft
