#include <weft/sched/lifecycle.hpp>

#include <pthread.h>
#include <unistd.h>

#include <cstdlib>

#include <weft/base/shutdown.hpp>
#include <weft/sched/observers.hpp>

namespace weft {

constinit thread_local Scheduler scheduler;

namespace {

constexpr std::size_t record_size = 128;  // whole cache lines
static_assert(sizeof(Thread) <= record_size);

// The first C++ function on every new stack.
[[noreturn]] void thread_main(void* argument) {
  Thread& self = *static_cast<Thread*>(argument);
  self.observes_return = false;
  if (scheduler.observed) observe_first_run();
  exit_thread(self.entry(self.value));
}

Result<Thread*> allocate_thread(const Options& options) {
  if (options.shared) {
    Thread* thread = options.shared->add_thread();
    if (!thread) return Error{ENOMEM};
    store_float_mode(thread->first_float_mode);
    return thread;
  }
  const Result<Stack*> stack = acquire_stack(options.stack_size);
  if (!stack) return stack.error();
  auto* thread = new ((*stack)->high - record_size) Thread;
  thread->stack = *stack;
  make_first_frame(*thread, {});
  // A thread starts with its creator's rounding mode, as a POSIX thread does.
  store_float_mode(static_cast<SavedFrame*>(thread->context.stack_pointer)->float_mode);
  return thread;
}

void free_thread(Thread& thread) {
  delete_attachments(thread);
  if (thread.stack->sharing) {
    thread.stack->sharing->remove_thread(thread);
  } else if (&thread != &scheduler.primordial) {
    release_stack(*thread.stack);
  }
}

void free_ended_thread() {
  if (scheduler.ended && scheduler.ended != scheduler.current) {
    free_thread(*std::exchange(scheduler.ended, nullptr));
  }
}

// Threads that are still alive are dropped where they stand. None of their code runs, so neither
// do the destructors of what their lambdas captured.
void stop_scheduler() {
  scheduler.current = nullptr;
  trace::take_census = nullptr;
  free_ended_thread();
  if (scheduler.idle) scheduler.all.push_back(*scheduler.idle);
  while (!scheduler.all.empty()) {
    Thread& thread = scheduler.all.pop_front();
    for (Attachment** link = &thread.attachments; *link; link = &(*link)->next) {
      if ((*link)->type != Attachment::Type::body) continue;
      ::operator delete(std::exchange(*link, (*link)->next));
      break;
    }
    free_thread(thread);
  }
  scheduler = {};
}

[[noreturn]] void end_program() {
  if (gettid() == getpid()) std::exit(0);
  pthread_exit(nullptr);  // other OS threads have their own schedulers, and go on
}

}  // namespace

[[gnu::noinline]] Thread& start_scheduler() {
  Thread& primordial = scheduler.primordial;
  primordial.id = primordial_id;
  primordial.observes_return = false;
  primordial.stack = &scheduler.primordial_stack;
  scheduler.all.push_back(primordial);
  scheduler.current = &primordial;
  scheduler.runtime = RuntimeState::locate();

  const int callers_errno = errno;
  at_shutdown(Part::threads, stop_scheduler);
  start_observers();
  start_crash_reports();
  errno = callers_errno;
  return primordial;
}

void make_first_frame(Thread& thread, FloatMode float_mode) {
  std::byte* top = thread.stack->high - (thread.stack->sharing ? 0 : record_size);
  thread.context = make_context(top, thread_main, &thread, float_mode);
}

void admit(Thread& thread, Site site) {
  thread.id = ++scheduler.last_id;
  if (trace::enabled) trace_creation(thread, site);
  scheduler.all.push_back(thread);
  if (thread.coroutine) {
    thread.state = State::parked;
    thread.reason = Reason::suspended;
  } else {
    make_runnable(thread);
  }
}

void delete_attachments(Thread& thread) {
  while (thread.attachments) delete std::exchange(thread.attachments, thread.attachments->next);
}

[[gnu::flatten]] Result<Thread*> create_thread(void* (*entry)(void*), void* argument, Role role,
                                               const Options& options, Site site) {
  this_thread();
  free_ended_thread();
  const Result<Thread*> allocated = allocate_thread(options);
  if (!allocated) return allocated;
  Thread& thread = **allocated;
  thread.entry = entry;
  thread.value = argument;
  if (role == Role::idle) return &thread;

  thread.joinable = role != Role::detached;
  thread.coroutine = role == Role::coroutine;
  admit(thread, site);
  if (options.name.empty() || set_name(thread, options.name)) return &thread;

  if (role != Role::coroutine) scheduler.run_queue.remove(thread);
  reap(thread);
  return Error{ENOMEM};
}

[[gnu::flatten]] void exit_thread(void* result) {
  Thread& self = this_thread();
  for (Attachment* each = self.attachments; each; each = each->next) each->on_exit();
  if (!self.coroutine) self.value = result;
  if (self.joiner) wake(*self.joiner);

  if (trace::enabled) trace_end(self, false);
  self.state = State::zombie;
  if (!self.joinable && &self != &scheduler.primordial) {
    scheduler.all.remove(self);
    free_ended_thread();
    scheduler.ended = &self;
  }
  switch_to(self, pick_next(self));
  end_program();  // only the primordial thread gets here, when all the others have ended
}

[[gnu::flatten]] void reap(Thread& thread) {
  if (trace::enabled) trace_end(thread, true);
  scheduler.all.remove(thread);
  free_thread(thread);
}

}  // namespace weft
