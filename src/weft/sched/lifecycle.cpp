#include <weft/sched/lifecycle.hpp>

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>

#include <weft/base/shutdown.hpp>

namespace weft {

constinit thread_local Scheduler scheduler;
void (*on_scheduler_start)() = nullptr;

namespace {

// The top of a thread's stack. Its frames grow down from here.
struct alignas(64) StackTop {
  Thread thread;
  std::byte room[232];  // for its attachments
};

void free_thread(Thread& thread) {
  thread.attachments.clear();
  thread.dispose(thread);
}

void free_ended_thread() {
  if (!scheduler.ended || scheduler.ended == scheduler.current) return;
  free_thread(*std::exchange(scheduler.ended, nullptr));
}

// The find_work that a scheduler starts with. Nobody can run, so nobody can wake anybody.
void find_no_work() {
  for (const Thread& thread : scheduler.all) {
    if (thread.state == State::parked) panic("deadlock: every thread is waiting");
  }
  run_next(scheduler.primordial);  // all have ended; it comes back to end the program
}

// Threads that are still alive are dropped where they stand. None of their code runs.
void stop_scheduler() {
  scheduler.current = nullptr;
  free_ended_thread();
  for (Thread& thread : scheduler.all) thread.attachments.clear();  // while all stacks are there
  while (!scheduler.all.empty()) free_thread(scheduler.all.pop_front());
  new (&scheduler) Scheduler;
}

[[noreturn]] void end_program() {
  if (gettid() == getpid()) std::exit(0);
  pthread_exit(nullptr);  // other OS threads have their own schedulers, and go on
}

}  // namespace

[[gnu::noinline]] Thread& start_scheduler() {
  static std::atomic<std::uint32_t> schedulers_started = 0;
  const KeepErrno keep;
  scheduler.id = ++schedulers_started;
  scheduler.runtime = RuntimeState::locate();
  scheduler.find_work = find_no_work;

  Thread& primordial = scheduler.primordial;
  primordial.state = State::running;
  primordial.kept = true;
  primordial.scheduler_id = scheduler.id;
  primordial.id = primordial_id;
  primordial.stack = &scheduler.primordial_stack;
  primordial.dispose = [](Thread&) {};  // its record is in the scheduler, and its stack is the OS's
  scheduler.all.push_back(primordial);
  scheduler.current = &primordial;

  at_shutdown(Part::threads, stop_scheduler);
  if (on_scheduler_start) on_scheduler_start();
  return primordial;
}

[[gnu::flatten]] Result<Thread*> make_thread(void* (*entry)(void*), void* argument,
                                             std::size_t stack_size) {
  this_thread();  // starts the scheduler, if this is the first call
  free_ended_thread();
  const Result<Stack*> stack = acquire_stack(stack_size);
  if (!stack) return stack.error();

  std::byte* top = (*stack)->high - sizeof(StackTop);
  auto& [thread, room] = *new (top) StackTop;
  thread.context = make_context(top, thread_main, &thread);
  thread.detour = scheduler.detour;
  thread.scheduler_id = scheduler.id;
  thread.attachments = {.room = room, .room_size = sizeof room};
  thread.stack = *stack;
  thread.entry = entry;
  thread.argument = argument;
  thread.dispose = [](Thread& ended) { release_stack(*ended.stack); };
  return &thread;
}

void admit(Thread& thread, Site site, unsigned flags) {
  thread.id = ++scheduler.last_id;
  trace::create(thread.id, scheduler.current->id, site, flags, thread);
  scheduler.all.push_back(thread);
}

Result<Thread*> create_thread(void* (*entry)(void*), void* argument, std::size_t stack_size,
                              Site site) {
  const Result<Thread*> thread = make_thread(entry, argument, stack_size);
  if (!thread) return thread;
  admit(**thread, site);
  make_runnable(**thread);
  return thread;
}

void thread_main(void* thread) {
  const Thread& self = *static_cast<Thread*>(thread);
  exit_thread(self.entry(self.argument));
}

[[gnu::flatten]] void exit_thread(void* result) {
  Thread& self = this_thread();
  for (Attachment* each = self.attachments.first; each; each = each->next) each->on_exit(result);
  trace::record(trace::Kind::exit, self.id, 0, 0, self.kept && self.id != primordial_id);
  if (!self.kept) {
    scheduler.all.remove(self);
    free_ended_thread();
    scheduler.ended = &self;
  }
  self.state = State::zombie;
  schedule();
  end_program();  // only the primordial thread gets here, when all the others have ended
}

void withdraw(Thread& thread) {
  invariant(thread.state != State::running, "a running thread ends only by exit_thread");
  if (thread.state == State::runnable) scheduler.run_queue.remove(thread);
  if (thread.state == State::parked && thread.waiting_in) thread.waiting_in->remove(thread);
  thread.state = State::zombie;
  thread.attachments.clear();
  trace::record(trace::Kind::reap, thread.id, scheduler.current->id);
  scheduler.all.remove(thread);
}

[[gnu::flatten]] void reap(Thread& thread) {
  withdraw(thread);
  thread.dispose(thread);
}

}  // namespace weft
