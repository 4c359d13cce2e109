// st.h: starting, threads and keys.
#include <atomic>

#include <weft/compat/translate.hpp>
#include <weft/weft.hpp>

using namespace weft;
using namespace weft::compat;

namespace {

constinit thread_local bool event_system_chosen = false;
std::atomic<int> randomize_stacks = 0;

Thread& from_c(st_thread_t thread) { return *reinterpret_cast<Thread*>(thread); }
st_thread_t handle_of(Thread* thread) { return reinterpret_cast<st_thread_t>(thread); }

}  // namespace

int st_init() {
  event_system_chosen = true;
  return to_c(start());
}

void st_destroy() {
  if (stop()) event_system_chosen = false;
}

void st_set_primordial_stack(void* /*top*/, void* /*bottom*/) {}

int st_getfdlimit() { return descriptor_limit(); }

int st_set_eventsys(int eventsys) {
  if (event_system_chosen) return fail(EBUSY);
  if (eventsys < ST_EVENTSYS_DEFAULT || eventsys > ST_EVENTSYS_ALT) return fail(EINVAL);
  event_system_chosen = true;
  return 0;
}

int st_get_eventsys() { return event_system_chosen ? ST_EVENTSYS_ALT : -1; }
const char* st_get_eventsys_name() { return event_system_chosen ? "epoll" : ""; }

[[gnu::flatten]] st_thread_t st_thread_create(void* (*start)(void*), void* arg, int joinable,
                                              int stack_size) {
  if (!start) {
    errno = EINVAL;
    return nullptr;
  }
  const Options options = {.stack_size = stack_size == 0 ? default_stack_size : stack_size};
  const Result<Thread*> thread =
      create_thread(start, arg, joinable ? Role::joinable : Role::detached, options, WEFT_CALLER);
  return to_c(thread) == 0 ? handle_of(*thread) : nullptr;
}

st_thread_t st_thread_self() { return handle_of(&this_thread()); }
void st_thread_exit(void* result) { exit_thread(result); }
void st_thread_interrupt(st_thread_t thread) { interrupt(from_c(thread)); }
void st_thread_yield() { yield(); }

[[gnu::flatten]] int st_thread_join(st_thread_t thread, void** result) {
  const Result<void*> joined = join(from_c(thread), WEFT_CALLER);
  if (joined && result) *result = *joined;
  return to_c(joined);
}

int st_randomize_stacks(int on) { return randomize_stacks.exchange(on != 0); }

st_switch_cb_t st_set_switch_in_cb(st_switch_cb_t callback) {
  return set_switch_in_callback(callback);
}

st_switch_cb_t st_set_switch_out_cb(st_switch_cb_t callback) {
  return set_switch_out_callback(callback);
}

int st_key_create(int* key, void (*destructor)(void*)) {
  const Result<int> made = create_key(destructor);
  if (made) *key = *made;
  return to_c(made);
}

int st_key_getlimit() { return max_keys; }
int st_thread_setspecific(int key, void* value) { return to_c(set_specific(key, value)); }
void* st_thread_getspecific(int key) { return get_specific(key); }

int st_thread_setspecific2(st_thread_t thread, int key, void* value) {
  return to_c(set_specific(key, value, from_c(thread)));
}

int weft_set_name(st_thread_t thread, const char* name) {
  return to_c(set_name(from_c(thread), name));
}

void weft_mark(const char* text) { mark(text); }
