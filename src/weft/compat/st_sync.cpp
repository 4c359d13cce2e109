// st.h: conditions and mutexes.
#include <weft/compat/translate.hpp>
#include <weft/inspect/objects.hpp>
#include <weft/sync/mutex.hpp>

using namespace weft;
using namespace weft::compat;

// NOLINTBEGIN(bugprone-reserved-identifier): st.h fixes these names
// Not a Condition: State Threads lets an interrupt swallow a signal, and programs see that order.
struct _st_cond {
  WaitQueue waiters;
  int callers_inside = 0;  // woken ones too, until they run
};
struct _st_mutex : Mutex {
  int callers_inside = 0;  // interrupted ones too, until they run
};
// NOLINTEND(bugprone-reserved-identifier)

namespace {

[[gnu::always_inline]] inline int wait_on(st_cond_t condition, Timeout timeout, Site site) {
  ++condition->callers_inside;
  condition->waiters.note_use(Reason::condition, site);
  const Status woken = wait({Reason::condition}, &condition->waiters, timeout, site);
  --condition->callers_inside;
  return to_c(woken);
}

}  // namespace

st_cond_t st_cond_new() { return allocate<_st_cond>(); }

int st_cond_destroy(st_cond_t condition) {
  if (condition->callers_inside > 0) return fail(EBUSY);
  delete condition;
  return 0;
}

int st_cond_wait(st_cond_t condition) { return wait_on(condition, forever, WEFT_CALLER); }

int st_cond_timedwait(st_cond_t condition, st_utime_t timeout) {
  return wait_on(condition, from_microseconds(timeout), WEFT_CALLER);
}

int st_cond_signal(st_cond_t condition) {
  if (Thread* first = condition->waiters.first) return wake(*first), 0;
  condition->waiters.note_use(Reason::condition, WEFT_CALLER);
  return 0;
}

int st_cond_broadcast(st_cond_t condition) {
  wake_all(condition->waiters);
  return 0;
}

st_mutex_t st_mutex_new() { return allocate<_st_mutex>(); }

int st_mutex_destroy(st_mutex_t mutex) {
  if (mutex->locked() || mutex->callers_inside > 0) return fail(EBUSY);
  delete mutex;
  return 0;
}

int st_mutex_lock(st_mutex_t mutex) {
  ++mutex->callers_inside;
  const Status locked = mutex->lock_interruptibly(WEFT_CALLER);
  --mutex->callers_inside;
  return to_c(locked);
}

int st_mutex_trylock(st_mutex_t mutex) { return mutex->try_lock(WEFT_CALLER) ? 0 : fail(EBUSY); }
int st_mutex_unlock(st_mutex_t mutex) { return to_c(mutex->unlock()); }

int weft_name_mutex(st_mutex_t mutex, const char* name) { return to_c(set_name(*mutex, name)); }

int weft_name_cond(st_cond_t condition, const char* name) {
  return to_c(set_name(condition->waiters, name));
}
