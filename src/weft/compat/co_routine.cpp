// co_routine.h. A stCoRoutine_t is a Thread, and libco's event loop is the idle thread.
#include <co_routine.h>
#include <co_routine_specific.h>

#include <map>
#include <vector>

#include <weft/compat/event_loop.hpp>
#include <weft/compat/hooked.hpp>
#include <weft/compat/translate.hpp>
#include <weft/weft.hpp>

using namespace weft;
using namespace weft::compat;

struct stShareStack_t : SharedStacks {};
struct stCoCond_t : Condition {};
struct stCoEpoll_t {};  // each OS thread has one poller, so there is nothing to choose

namespace {

Thread& thread_of(stCoRoutine_t* coroutine) {
  if (!coroutine) blame("passes a null pointer as a coroutine");
  return *reinterpret_cast<Thread*>(coroutine);
}

// Not inlined, or its Label would be in every frame that a shared stack has to copy.
[[noreturn, gnu::noinline]] void refuse_to(const char* verb, const Thread& coroutine) {
  panic("cannot %s %s: %s", verb, Label(coroutine).text, describe_state(coroutine));
}

[[gnu::noinline]] void suspend_or_refuse(Site site) {
  if (suspend(site).error().code == EPERM) refuse_to("yield from", this_thread());
}

std::size_t size_or_default(int size) { return size > 0 ? size : default_stack_size; }

struct Specifics final : Attachment {
  static constexpr auto tag = tag_of("specific");
  struct Contents {
    std::map<pthread_key_t, const void*> values;
    std::map<const void*, std::vector<std::byte>> variables;  // of CO_ROUTINE_SPECIFIC
  } contents;
};

}  // namespace

int co_create(stCoRoutine_t** coroutine, const stCoRoutineAttr_t* attributes,
              pfn_co_routine_t routine, void* argument) {
  if (!coroutine || !routine) return fail(EINVAL);
  Options options;
  if (attributes) options.stack_size = size_or_default(attributes->stack_size);
  if (attributes && attributes->share_stack) options.shared = *attributes->share_stack;
  const Result<Thread*> made =
      create_thread(routine, argument, Role::coroutine, options, WEFT_CALLER);
  *coroutine = reinterpret_cast<stCoRoutine_t*>(made.value_or(nullptr));
  return to_c(made);
}

void co_resume(stCoRoutine_t* coroutine) {
  Thread& thread = thread_of(coroutine);
  if (!is_suspended(thread)) refuse_to("resume", thread);
  resume(thread, WEFT_CALLER);
}

[[gnu::flatten]] void co_yield_ct() {
  Thread* self = scheduler.current;
  // With nothing to check afterwards, the switch can return straight into the program.
  if (self && is_coroutine(*self) && !self->attachments.find<Body>()) [[likely]] {
    return stop_until_resumed(*self, WEFT_CALLER);
  }
  suspend_or_refuse(WEFT_CALLER);
}

void co_release(stCoRoutine_t* coroutine) {
  if (!release(thread_of(coroutine))) refuse_to("release", thread_of(coroutine));
}

void co_reset(stCoRoutine_t* coroutine) {
  Thread& thread = thread_of(coroutine);
  const bool hooked = is_hooked(thread);
  auto* specifics = thread.attachments.find<Specifics>();
  Specifics::Contents kept = specifics ? std::move(specifics->contents) : Specifics::Contents();
  if (!restart(thread, WEFT_CALLER)) refuse_to("reset", thread);
  // As in libco, these two outlast a reset.
  set_hooked(thread, hooked);
  if (!specifics) return;
  specifics = thread.attachments.get<Specifics>();
  if (!specifics) panic("no memory to reset %s", Label(thread).text);
  specifics->contents = std::move(kept);
}

stCoRoutine_t* co_self() { return reinterpret_cast<stCoRoutine_t*>(&this_thread()); }

stShareStack_t* co_alloc_sharestack(int count, int size) {
  Result<SharedStacks> stacks = SharedStacks::create(count, size_or_default(size));
  return to_c(stacks) == 0 ? allocate<stShareStack_t>(std::move(*stacks)) : nullptr;
}

// Outside any coroutine, libco's keys are the OS thread's own.
int co_setspecific(pthread_key_t key, const void* value) {
  if (this_thread().id == primordial_id) return pthread_setspecific(key, value);
  auto* specifics = this_thread().attachments.get<Specifics>();
  return specifics ? allocating([&] { specifics->contents.values[key] = value; }).error().code
                   : ENOMEM;
}

void* co_getspecific(pthread_key_t key) {
  if (this_thread().id == primordial_id) return pthread_getspecific(key);
  auto* specifics = this_thread().attachments.find<Specifics>();
  const bool is_set = specifics && specifics->contents.values.contains(key);
  return is_set ? const_cast<void*>(specifics->contents.values[key]) : nullptr;
}

void* weft_routine_specific(const void* variable, size_t size) {
  auto* specifics = this_thread().attachments.get<Specifics>();
  void* bytes = nullptr;
  if (!specifics) return nullptr;
  allocating([&] {
    bytes = specifics->contents.variables.try_emplace(variable, size).first->second.data();
  });
  return bytes;
}

stCoEpoll_t* co_get_epoll_ct() {
  static constinit thread_local stCoEpoll_t loop;
  return &loop;
}

void co_eventloop(stCoEpoll_t* /*loop*/, pfn_co_eventloop_t callback, void* argument) {
  const Timeout tick = callback ? std::chrono::milliseconds(1) : forever;
  do {
    const Status turned = wait_for_idle_turn(tick, WEFT_CALLER);
    if (!turned && !turned.interrupted()) {
      panic("cannot run the event loop: %s", turned.error().message().c_str());
    }
  } while (!callback || callback(argument) != -1);
}

int co_poll(stCoEpoll_t* /*loop*/, pollfd fds[], nfds_t count, int timeout_ms) {
  return poll_like_c(fds, count, timeout_ms, WEFT_CALLER);
}

int co_accept(int fd, sockaddr* peer, socklen_t* size) { return accept(fd, peer, size); }

stCoCond_t* co_cond_alloc() { return allocate<stCoCond_t>(); }

int co_cond_free(stCoCond_t* condition) {
  if (condition && condition->has_waiters()) return fail(EBUSY);
  delete condition;
  return 0;
}

int co_cond_signal(stCoCond_t* condition) {
  condition->signal();
  return 0;
}

int co_cond_broadcast(stCoCond_t* condition) {
  condition->broadcast();
  return 0;
}

int co_cond_timedwait(stCoCond_t* condition, int timeout_ms) {
  const Timeout timeout = timeout_ms > 0 ? std::chrono::milliseconds(timeout_ms) : forever;
  const Status woken = condition->wait(timeout, WEFT_CALLER);
  return to_c(ignore_timeout(woken));
}

// weft-hooks has the real one, which replaces this. Calling it is what makes the linker keep that
// library.
[[gnu::weak]] void co_enable_hook_sys() {
  static constinit thread_local bool reported = false;
  if (std::exchange(reported, true)) return;
  report("co_enable_hook_sys does nothing: link weft-hooks, ahead of weft");
}

void co_disable_hook_sys() { set_hooked(this_thread(), false); }
bool co_is_enable_sys_hook() { return is_hooked(this_thread()); }

int weft_name_coroutine(stCoRoutine_t* coroutine, const char* name) {
  return to_c(set_name(thread_of(coroutine), name));
}

int weft_name_co_cond(stCoCond_t* condition, const char* name) {
  return to_c(set_name(*condition, name));
}

void weft_free_sharestack(stShareStack_t* stacks) { delete stacks; }
