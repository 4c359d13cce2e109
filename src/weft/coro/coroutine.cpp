#include <weft/coro/coroutine.hpp>

#include <weft/context/checkers.hpp>
#include <weft/coro/shared_stacks.hpp>
#include <weft/sched/observers.hpp>
#include <weft/sync/mutex.hpp>

namespace weft {
namespace {

// Its frames are in use: it is running, or a coroutine that it resumed will come back to it.
bool is_active(const Thread& thread) {
  return thread.state == State::running ||
         (thread.state == State::parked && thread.reason == Reason::resume);
}

// A wait normally tidies up when its thread runs again. This thread never will, so do it for it.
// Its timer and descriptors are attachments, and tidy up when they are deleted.
void abandon_wait(Thread& thread) {
  if (thread.state == State::zombie) return;
  WaitQueue* queue = wait_queue_of(thread);
  if (thread.state == State::runnable) {
    scheduler.run_queue.remove(thread);
    const bool was_handed_mutex = thread.reason == Reason::mutex && thread.cause == Cause::thread;
    if (was_handed_mutex) Mutex::hand_over(*queue);
  } else if (queue) {
    queue->remove(thread);
  }
  if (thread.reason != Reason::join) return;
  for (Thread& other : scheduler.all) {
    if (other.joiner == &thread) other.joiner = nullptr;
  }
}

Status stop(Thread& coroutine) {
  if (!coroutine.coroutine) return Error{EINVAL};
  if (is_active(coroutine) || coroutine.joiner) return Error{EBUSY};
  abandon_wait(coroutine);
  coroutine.state = State::zombie;
  return {};
}

}  // namespace

const char* describe_state(const Thread& coroutine) {
  if (!coroutine.coroutine) return "it is not a coroutine";
  if (coroutine.state == State::zombie) return "it has finished";
  if (is_active(coroutine)) return "it is running";
  return is_suspended(coroutine) ? "it is suspended" : "it is blocked, and will go on by itself";
}

Status release(Thread& coroutine) {
  const Status stopped = stop(coroutine);
  if (stopped) reap(coroutine);
  return stopped;
}

Status restart(Thread& coroutine, Site site) {
  if (coroutine.find<Outcome<void>>()) return Error{EINVAL};  // a lambda is used up by running
  if (const Status stopped = stop(coroutine); !stopped) return stopped;
  if (trace::enabled) trace_end(coroutine, true);
  scheduler.all.remove(coroutine);
  delete_attachments(coroutine);

  FloatMode float_mode{};
  store_float_mode(float_mode);
  if (coroutine.stack->sharing) {
    discard_frames(coroutine);
    coroutine.first_float_mode = float_mode;
  } else {
    checkers::forget_frames(coroutine.stack->memory());
    checkers::expect_frames(
        {reinterpret_cast<std::byte*>(&coroutine) - sizeof(SavedFrame), sizeof(SavedFrame)});
    make_first_frame(coroutine, float_mode);
  }
  coroutine.interrupted = coroutine.deaf = false;
  coroutine.observes_return = true;
  admit(coroutine, site);
  return {};
}

void cancel(Thread& coroutine, Site site) {
  if (is_active(coroutine) || coroutine.joiner) {
    panic("cannot destroy %s: %s", Label(coroutine).text,
          coroutine.joiner ? "a thread is waiting for its end" : "it is running");
  }
  if (coroutine.state != State::zombie) {
    coroutine.cancelled = true;
    interrupt(coroutine);
    if (is_suspended(coroutine)) resume(coroutine, site);
    wait_for_end(coroutine, false, site);
  }
  reap(coroutine);
}

}  // namespace weft
