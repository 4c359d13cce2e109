#include <weft/coro/coroutine.hpp>

#include <weft/coro/shared_stacks.hpp>
#include <weft/inspect/checkers.hpp>
#include <weft/sync/mutex.hpp>
#include <weft/task/dismiss.hpp>

namespace weft {
namespace {

// It is running, or the running coroutine will come back to it. A resumer further back in the run
// queue is only giving way with its coroutine, and is like one that is blocked.
bool is_active(const Thread& thread) {
  if (!is_resuming(thread)) return thread.state == State::running;
  for (const Thread& each : scheduler.run_queue) {
    if (&each == &thread || !is_resuming(each)) return &each == &thread;
  }
  return false;
}

bool has_joiner(const Thread& thread) {
  const auto* joinable = thread.attachments.find<Joinable>();
  return joinable && joinable->joiner;
}

// A wait normally tidies up when its thread runs again. This thread never will, so do it for it.
// Its timer and descriptors are attachments, and tidy up when they are deleted.
void abandon_wait(const Thread& thread) {
  if (thread.state == State::zombie) return;
  WaitQueue* mutex = awaited_mutex(thread);
  if (mutex && thread.state == State::runnable && thread.cause == Cause::thread) {
    Mutex::hand_over(*mutex);
  }
  if (thread.why.reason != Reason::join) return;
  for (const Thread& other : scheduler.all) {
    auto* joinable = other.attachments.find<Joinable>();
    if (joinable && joinable->joiner == &thread) joinable->joiner = nullptr;
  }
}

Status stop(Thread& coroutine) {
  if (!is_coroutine(coroutine)) return Error{EINVAL};
  if (is_active(coroutine) || has_joiner(coroutine)) return Error{EBUSY};
  abandon_wait(coroutine);
  withdraw(coroutine);
  return {};
}

}  // namespace

[[gnu::noinline]] void trace_resume(Site site) {
  const ThreadId self = scheduler.current->id, coroutine = scheduler.run_queue.first->id;
  trace::record(trace::Kind::resume, self, coroutine);
  trace::park(self, Reason::resume, coroutine, site);
}

[[gnu::noinline]] void trace_suspend(Site site) {
  const ThreadId self = scheduler.current->id;
  const Thread* next = scheduler.run_queue.first;
  trace::record(trace::Kind::suspend, self, next && is_resuming(*next) ? next->id : 0);
  trace::park(self, Reason::suspended, 0, site);
}

const char* describe_state(const Thread& coroutine) {
  if (!is_coroutine(coroutine)) return "it is not a coroutine";
  if (has_joiner(coroutine)) return "a thread is waiting for its end";
  if (coroutine.state == State::zombie) return "it has finished";
  if (is_active(coroutine)) return "it is running";
  return is_suspended(coroutine) ? "it is suspended" : "it is blocked, and will go on by itself";
}

Status release(Thread& coroutine) {
  const Status stopped = stop(coroutine);
  if (stopped) coroutine.dispose(coroutine);
  return stopped;
}

Status restart(Thread& coroutine, Site site) {
  if (coroutine.attachments.find<Body>()) return Error{EINVAL};  // a lambda is used up by running
  if (const Status stopped = stop(coroutine); !stopped) return stopped;
  coroutine.attachments.add<CoroutineMark>();  // back in the room that it has just left

  if (frames_of(coroutine).on_shared_stack) {
    discard_frames(coroutine);
  } else {
    auto* top = reinterpret_cast<std::byte*>(&coroutine);
    checkers::expect_frames({top - sizeof(SavedFrame), top});
    coroutine.context = make_context(top, thread_main, &coroutine);
  }
  coroutine.interrupted = false;
  admit(coroutine, Role::coroutine, site);
  return {};
}

Status refuse_resume(Thread& coroutine, Site site) {
  const Status refusal = resume(coroutine, site);
  if (coroutine.state == State::zombie || is_active(coroutine)) return refusal;
  // A caller that does nothing but ask would burn the processor, hold the virtual clock still, and
  // under some policies keep the coroutine from running.
  static constinit thread_local std::uint64_t last_switch = 0, refusals = 0;
  if (scheduler.switches != last_switch) refusals = 0;
  if (++refusals % 64 == 0) {
    wait({Reason::sleep, false}, nullptr, now() + max_neglect, site);
  } else {
    yield();
  }
  last_switch = scheduler.switches;
  return refusal;
}

void cancel(Thread& coroutine, bool exiting, Site site) {
  if (exiting && !(is_suspended(coroutine) && coroutine.scheduler_id == scheduler.id)) return;
  if (is_active(coroutine) || has_joiner(coroutine)) {
    panic("cannot destroy %s: %s", Label(coroutine).text, describe_state(coroutine));
  }
  if (coroutine.state != State::zombie) {
    coroutine.attachments.find<Body>()->cancelled = true;
    if (is_suspended(coroutine)) {
      interrupt(coroutine);
      resume(coroutine, site);
    } else {
      dismiss(coroutine);
    }
    if (exiting && coroutine.state != State::zombie) return;
    wait_for_owned(coroutine, site);
  }
  reap(coroutine);
}

}  // namespace weft
