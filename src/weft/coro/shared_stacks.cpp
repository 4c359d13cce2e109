#include <weft/coro/shared_stacks.hpp>

#include <cstdlib>
#include <cstring>
#include <vector>

#include <weft/inspect/checkers.hpp>

namespace weft {
namespace {

struct SharedThread;
struct StackSet;

// A stack from the pool, and whose frames are on it now.
struct SharedStack : Stack {
  Stack* pooled = nullptr;
  StackSet* set = nullptr;
  SharedThread* occupant = nullptr;
  unsigned checker_id = 0;
};

// Its record is on the heap, since the top of its stack is not its own.
struct SharedThread : Thread {
  [[nodiscard]] SharedStack& home() const { return *static_cast<SharedStack*>(stack); }
  [[nodiscard]] bool has_frames() const { return context.stack_pointer != nullptr; }

  std::byte* saved = nullptr;  // a buffer for its frames while it is evicted
  union {
    std::size_t capacity = 0;    // of that buffer
    FloatMode first_float_mode;  // until it first runs; it has no frames to keep this in
  };
  alignas(Attachment) std::byte room[sizeof(CoroutineMark)];
};

// The part of its stack that a stopped thread is using: from its stack pointer to the top.
std::span<std::byte> live_bytes(const Thread& thread) {
  return {static_cast<std::byte*>(thread.context.stack_pointer), thread.stack->high};
}

[[gnu::noinline]] void resize_buffer(SharedThread& thread, std::size_t size) {
  const KeepErrno keep;
  std::free(thread.saved);
  thread.saved = static_cast<std::byte*>(std::malloc(size));
  // This is the middle of a switch, so there is no call that could return the error.
  if (!thread.saved) panic("no memory to save %zu bytes of %s", size, Label(thread).text);
  thread.capacity = size;
}

// Frames come in multiples of 16 bytes, and the switch's own is at least 64. For a few, pieces of
// that size beat memcpy, whose wide loads must wait for the narrow stores that have just been made.
void copy_frames(std::byte* to, const std::byte* from, std::size_t size) {
  if (size > 512) [[unlikely]]
    return void(std::memcpy(to, from, size));
  for (std::ptrdiff_t at = size - 64; at > 0; at -= 64) std::memcpy(to + at, from + at, 64);
  std::memcpy(to, from, 64);
}

// Moves the occupant's frames off its stack.
void copy_out(SharedThread& thread) {
  const std::span<std::byte> live = live_bytes(thread);
  trace::record(trace::Kind::copy_out, thread.id, trace::address(thread.stack->low), live.size());
  const bool fits = live.size() <= thread.capacity && live.size() >= thread.capacity / 4;
  if (!fits) resize_buffer(thread, live.size());
  copy_frames(thread.saved, live.data(), live.size());
}

// Puts an evicted thread's frames back at the addresses they came from.
void copy_in(SharedThread& thread) {
  const std::span<std::byte> live = live_bytes(thread);
  trace::record(trace::Kind::copy_in, thread.id, trace::address(thread.stack->low), live.size());
  if (checkers::at_work) checkers::expect_frames(live);
  copy_frames(live.data(), thread.saved, live.size());
}

// Whoever woke such a thread would write into the frames of the stack's next occupant.
[[gnu::cold, gnu::noinline]] void refuse_queue_on_stack(const Thread& thread) {
  panic("%s waits on a condition or mutex that is on its shared stack; move it off the stack",
        Label(thread).text);
}

void evict(SharedThread& occupant) {
  if (occupant.state == State::parked && occupant.stack->contains(occupant.waiting_in)) {
    refuse_queue_on_stack(occupant);
  }
  if (checkers::at_work) checkers::forget_frames(live_bytes(occupant));
  if (occupant.state != State::zombie) copy_out(occupant);
  occupant.home().occupant = nullptr;
}

[[gnu::noinline]] void make_first_frame(SharedThread& thread) {
  trace::record(trace::Kind::copy_in, thread.id, trace::address(thread.stack->low));
  if (checkers::at_work) checkers::expect_frames(thread.stack->memory().last(sizeof(SavedFrame)));
  thread.context = make_context(thread.stack->high, thread_main, static_cast<Thread*>(&thread));
  static_cast<SavedFrame*>(thread.context.stack_pointer)->float_mode = thread.first_float_mode;
  thread.capacity = 0;
}

// Makes `next` the occupant of its stack. The caller must be running on some other stack.
[[gnu::flatten, gnu::noinline]] void replace_occupant(SharedThread& next) {
  SharedStack& stack = next.home();
  if (stack.occupant) evict(*stack.occupant);
  if (next.has_frames()) {
    copy_in(next);
  } else {
    make_first_frame(next);
  }
  stack.occupant = &next;
}

void switch_to_shared(Thread& self, Thread& next);
void dispose_shared(Thread& thread);
Frames find_frames(const Thread& thread);

struct StackSet final : StackSharing {
  ~StackSet() {
    for (SharedStack& stack : stacks) give_back(stack);
    if (mover_stack.pooled) give_back(mover_stack);
  }

  Result<SharedStack> borrow(std::size_t size) {
    const Result<Stack*> pooled = acquire_stack(size);
    if (!pooled) return pooled.error();
    return SharedStack{**pooled, *pooled, this, nullptr, checkers::add_stack((*pooled)->memory())};
  }

  static void give_back(SharedStack& stack) {
    checkers::remove_stack(stack.checker_id, stack.memory());
    checkers::expect_frames(stack.memory().last(4096));  // a private stack keeps its Thread there
    release_stack(*stack.pooled);
  }

  Result<Thread*> make_thread(void* (*entry)(void*), void* argument) override {
    this_thread();
    sharing = {find_frames, switch_to_shared};
    auto* thread = new (std::nothrow) SharedThread;
    if (!thread) return Error{ENOMEM};
    thread->detour = scheduler.detour ? scheduler.detour : switch_to_shared;
    thread->scheduler_id = scheduler.id;
    thread->attachments = {.room = thread->room, .room_size = sizeof thread->room};
    thread->stack = &stacks[threads_added++ % stacks.size()];
    thread->entry = entry;
    thread->argument = argument;
    thread->dispose = dispose_shared;
    store_float_mode(thread->first_float_mode);
    ++users;
    return thread;
  }

  [[noreturn]] static void mover_main(void* set) {
    for (;;) {
      auto& next = static_cast<SharedThread&>(*scheduler.current);
      replace_occupant(next);
      switch_context(static_cast<StackSet*>(set)->mover, next.context, scheduler.runtime);
    }
  }

  void drop_user() {
    if (--users == 0) delete this;
  }

  std::vector<SharedStack> stacks;
  std::size_t threads_added = 0;
  std::size_t users = 1;  // its threads, and its SharedStacks
  SharedStack mover_stack;
  Context mover;
};

// The detour of a thread on a shared stack: its frames must be there before it runs.
void switch_to_shared(Thread& self, Thread& next) {
  auto& thread = static_cast<SharedThread&>(next);
  if (thread.home().occupant != &thread) {
    // A thread cannot overwrite the stack it is standing on. So when both are on one stack, the
    // switch goes by way of the mover, a context with a small stack of its own.
    if (self.stack == next.stack) {
      return switch_context(self.context, thread.home().set->mover, scheduler.runtime);
    }
    replace_occupant(thread);
  }
  switch_context(self.context, next.context, scheduler.runtime);
}

void dispose_shared(Thread& thread) {
  auto* shared = static_cast<SharedThread*>(&thread);
  StackSet& set = *shared->home().set;
  discard_frames(thread);
  delete shared;
  set.drop_user();
}

Frames find_frames(const Thread& thread) {
  if (thread.dispose != dispose_shared) return {};
  const auto& shared = static_cast<const SharedThread&>(thread);
  const bool evicted = shared.home().occupant != &shared;
  if (!shared.has_frames() || thread.state == State::zombie) return {{}, true, evicted};
  const std::span<std::byte> live = live_bytes(thread);
  return {evicted ? std::span(shared.saved, live.size()) : live, true, evicted};
}

}  // namespace

Result<SharedStacks> SharedStacks::create(std::size_t count, std::size_t size) {
  if (count == 0 || count > std::size_t{1} << 24) return Error{EINVAL};
  SharedStacks handle;
  auto* set = new (std::nothrow) StackSet;
  handle.set_.reset(set);
  if (!set || !allocating([&] { set->stacks.reserve(count); })) return Error{ENOMEM};
  while (set->stacks.size() < count) {
    const Result<SharedStack> stack = set->borrow(size);
    if (!stack) return stack.error();
    set->stacks.push_back(*stack);
  }
  const Result<SharedStack> mover_stack = set->borrow(default_stack_size);
  if (!mover_stack) return mover_stack.error();
  set->mover_stack = *mover_stack;
  set->mover = make_context(mover_stack->high, StackSet::mover_main, set);
  return handle;
}

void SharedStacks::Disown::operator()(StackSharing* set) const {
  static_cast<StackSet*>(set)->drop_user();
}

void discard_frames(Thread& thread) {
  auto& shared = static_cast<SharedThread&>(thread);
  shared.state = State::zombie;  // so that they are not copied
  if (shared.home().occupant == &shared) evict(shared);
  std::free(std::exchange(shared.saved, nullptr));
  shared.context = {};
  store_float_mode(shared.first_float_mode);
}

}  // namespace weft
