// Mutexes, conditions and their kin, each a WaitQueue inside the program's own object. Weft's locks
// go to the longest waiter. POSIX promises no order, so here a woken thread only tries again, and
// a newcomer may get in first.
#include <pthread.h>
#include <semaphore.h>

#include <cstring>

#include <weft/posix/call.hpp>

namespace weft::posix {
namespace {

struct Lock : WaitQueue {  // a mutex, or a reader/writer lock
  int holds = 0;           // of its owner, or else of readers
  int type = 0;
};
struct Condition : WaitQueue {
  clockid_t clock = CLOCK_REALTIME;
};
using Counter = WaitQueue;  // a semaphore or a barrier has room only for this: `owner` is its count

template <class Ours, class Theirs>
Ours& as(Theirs* object) {
  static_assert(sizeof(Ours) <= sizeof(Theirs) && alignof(Ours) <= alignof(Theirs));
  return *reinterpret_cast<Ours*>(object);
}

template <class Ours>
Ours& use(auto* object, Reason reason, const Call& call) {
  Ours& ours = as<Ours>(object);
  if (!ours.first_use) ours.note_use(reason, call.line() ? call.line() : call.site);
  return ours;
}

// Until its first use it is as libc made it, perhaps by a static initialiser with a type.
Lock& use_mutex(pthread_mutex_t* mutex, const Call& call) {
  if (!as<Lock>(mutex).first_use) {
    const int type = mutex->__data.__kind & 3;
    (new (mutex) Lock)->type = type == PTHREAD_MUTEX_ADAPTIVE_NP ? PTHREAD_MUTEX_NORMAL : type;
  }
  return use<Lock>(mutex, Reason::mutex, call);
}

constexpr Nanos at_once = -1;  // the deadline of a `try`

int wait_until(auto is_free, WaitQueue& queue, Reason reason, Nanos deadline, const Call& call) {
  const AtEnd forget([&] { call.self.overtaken = false; });
  for (; !is_free(); call.self.overtaken = true) {
    if (reason == Reason::mutex) {
      trace::record(trace::Kind::owner, scheduler.current->id, trace::address(&queue), queue.owner);
    }
    if (deadline == at_once) return EBUSY;
    if (call.wait(reason, &queue, deadline) != 0 && !is_free()) return ETIMEDOUT;
  }
  return 0;
}

// True if that waiter has lost the race before. The caller then yields, so that none starves.
bool wake_one(WaitQueue& queue) {
  if (queue.empty()) return false;
  Thread& waiter = explore::pick_waiter(queue);
  wake(waiter);
  return self_of(waiter).overtaken;
}

int lock(Lock& mutex, Nanos deadline, const Call& call) {
  const ThreadId self = scheduler.current->id;
  if (mutex.owner == self && mutex.type == PTHREAD_MUTEX_RECURSIVE) return ++mutex.holds, 0;
  if (mutex.owner == self && mutex.type != 0 && deadline != at_once) return EDEADLK;
  const auto is_free = [&] { return mutex.owner == 0; };
  if (const int error = wait_until(is_free, mutex, Reason::mutex, deadline, call)) return error;
  trace::acquire(self, Reason::mutex, &mutex, call.site);
  mutex.owner = self;
  mutex.holds = 1;
  return 0;
}

// As on Linux, any thread may unlock a mutex of the default type.
int unlock(Lock& mutex, bool may_yield) {
  if (mutex.type != 0 && mutex.owner != scheduler.current->id) return EPERM;
  if (mutex.owner == 0 || --mutex.holds > 0) return 0;
  trace::release(mutex.owner, Reason::mutex, &mutex);
  mutex.owner = 0;
  if (wake_one(mutex) && may_yield) yield();
  return 0;
}

int lock_mutex(pthread_mutex_t* mutex, Nanos deadline, Site site) {
  const Call call(site, mutex);
  return lock(use_mutex(mutex, call), deadline, call);
}

int wait_for_signal(pthread_cond_t* condition, pthread_mutex_t* held, Nanos deadline, Site site) {
  const Call call(site, condition);
  Lock& mutex = use_mutex(held, call);
  if (const int error = unlock(mutex, false)) return error;
  const int woken =
      call.wait(Reason::condition, &use<Condition>(condition, Reason::condition, call), deadline);
  lock(mutex, never, call);
  return woken;
}

// As on Linux, a reader does not wait for writers that are only waiting.
template <Reason side>
int lock_side(pthread_rwlock_t* object, Nanos deadline, Site site) {
  const Call call(site, object);
  Lock& lock = use<Lock>(object, side, call);
  if (lock.owner == scheduler.current->id && deadline != at_once) return EDEADLK;
  const auto is_free = [&] { return side == Reason::read_lock ? !lock.owner : !lock.holds; };
  if (const int error = wait_until(is_free, lock, side, deadline, call)) return error;
  trace::acquire(scheduler.current->id, side, &lock, call.site);
  if (side == Reason::write_lock) lock.owner = scheduler.current->id;
  ++lock.holds;
  return 0;
}

void count(trace::Kind kind, Counter& semaphore, int change, const Call& call) {
  trace::record(kind, scheduler.current->id, trace::address(&semaphore), semaphore.owner + change,
                static_cast<unsigned>(Reason::semaphore));
  semaphore.owner += change;
  call.self.watch.reset();
}

int take_unit(sem_t* object, Nanos deadline, Site site) {
  const Call call(site, object);
  auto& semaphore = use<Counter>(object, Reason::semaphore, call);
  const auto has_unit = [&] { return semaphore.owner > 0; };
  const int error = wait_until(has_unit, semaphore, Reason::semaphore, deadline, call);
  if (error == 0) count(trace::Kind::acquire, semaphore, -1, call);
  return as_errno(error == EBUSY ? EAGAIN : error);
}

int destroy(auto* object, bool is_held = false) {
  return is_held || !as<WaitQueue>(object).empty() ? EBUSY : 0;
}

}  // namespace

// Three more forms of a call that waits: not at all, or until a time on one clock or another.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define LIMITED_FORMS(T, prefix, verb, take, promise)                                            \
  WEFT_POSIX int prefix##try##verb(T* object) noexcept {                                         \
    return take(object, at_once, WEFT_CALLER);                                                   \
  }                                                                                              \
  WEFT_POSIX int prefix##timed##verb(T* object, const timespec* time) promise {                  \
    return take(object, deadline_of(CLOCK_REALTIME, time), WEFT_CALLER);                         \
  }                                                                                              \
  WEFT_POSIX int prefix##clock##verb(T* object, clockid_t clock, const timespec* time) promise { \
    return take(object, deadline_of(clock, time), WEFT_CALLER);                                  \
  }
// NOLINTEND(bugprone-macro-parentheses)
LIMITED_FORMS(pthread_mutex_t, pthread_mutex_, lock, lock_mutex, noexcept)
LIMITED_FORMS(pthread_rwlock_t, pthread_rwlock_, rdlock, lock_side<Reason::read_lock>, noexcept)
LIMITED_FORMS(pthread_rwlock_t, pthread_rwlock_, wrlock, lock_side<Reason::write_lock>, noexcept)
LIMITED_FORMS(sem_t, sem_, wait, take_unit, )

WEFT_POSIX int pthread_mutex_lock(pthread_mutex_t* mutex) noexcept {
  return in_program ? lock_mutex(mutex, never, WEFT_CALLER) : WEFT_LIBC(pthread_mutex_lock)(mutex);
}
WEFT_POSIX int pthread_mutex_unlock(pthread_mutex_t* mutex) noexcept {
  if (!in_program) return WEFT_LIBC(pthread_mutex_unlock)(mutex);
  const Call call(WEFT_CALLER, mutex);
  return unlock(use_mutex(mutex, call), true);
}
WEFT_POSIX int pthread_mutex_destroy(pthread_mutex_t* mutex) noexcept {
  return destroy(mutex, as<Lock>(mutex).holds > 0);
}

WEFT_POSIX int pthread_cond_init(pthread_cond_t* object, const pthread_condattr_t* how) noexcept {
  auto* condition = new (&as<Condition>(object)) Condition;
  return how ? pthread_condattr_getclock(how, &condition->clock) : 0;
}
WEFT_POSIX int pthread_cond_wait(pthread_cond_t* condition, pthread_mutex_t* mutex) {
  return wait_for_signal(condition, mutex, never, WEFT_CALLER);
}
WEFT_POSIX int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                                      const timespec* time) {
  const Nanos deadline = deadline_of(as<Condition>(condition).clock, time);
  return wait_for_signal(condition, mutex, deadline, WEFT_CALLER);
}
WEFT_POSIX int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                                      clockid_t clock, const timespec* time) {
  return wait_for_signal(condition, mutex, deadline_of(clock, time), WEFT_CALLER);
}
WEFT_POSIX int pthread_cond_signal(pthread_cond_t* condition) noexcept {
  const Call call(WEFT_CALLER, condition, Call::signal);
  return wake_one(use<Condition>(condition, Reason::condition, call)), 0;
}
WEFT_POSIX int pthread_cond_broadcast(pthread_cond_t* condition) noexcept {
  const Call call(WEFT_CALLER, condition, Call::broadcast);
  return wake_all(use<Condition>(condition, Reason::condition, call)), 0;
}
WEFT_POSIX int pthread_cond_destroy(pthread_cond_t* condition) noexcept {
  return destroy(condition);
}

WEFT_POSIX int pthread_rwlock_rdlock(pthread_rwlock_t* lock) noexcept {
  return lock_side<Reason::read_lock>(lock, never, WEFT_CALLER);
}
WEFT_POSIX int pthread_rwlock_wrlock(pthread_rwlock_t* lock) noexcept {
  return lock_side<Reason::write_lock>(lock, never, WEFT_CALLER);
}
WEFT_POSIX int pthread_rwlock_unlock(pthread_rwlock_t* object) noexcept {
  const Call call(WEFT_CALLER, object);
  auto& lock = as<Lock>(object);
  if (lock.holds == 0) return EPERM;
  trace::release(scheduler.current->id, lock.owner ? Reason::write_lock : Reason::read_lock, &lock);
  if (--lock.holds > 0) return 0;
  lock.owner = 0;
  const bool starves = wake_one(lock);
  wake_all(lock);
  if (starves) yield();
  return 0;
}
WEFT_POSIX int pthread_rwlock_destroy(pthread_rwlock_t* lock) noexcept { return destroy(lock); }

WEFT_POSIX int sem_init(sem_t* object, int is_shared, unsigned units) noexcept {
  // Many a program says 1 here and never forks.
  if (is_shared)
    pthread_atfork([] { refuse("a semaphore that processes share"); }, nullptr, nullptr);
  (new (&as<Counter>(object)) Counter)->owner = units;
  return 0;
}
WEFT_POSIX int sem_wait(sem_t* semaphore) { return take_unit(semaphore, never, WEFT_CALLER); }
WEFT_POSIX int sem_post(sem_t* object) noexcept {
  const Call call(WEFT_CALLER, object);
  auto& semaphore = use<Counter>(object, Reason::semaphore, call);
  count(trace::Kind::release, semaphore, 1, call);
  if (wake_one(semaphore) && handled_signal == 0) yield();
  return 0;
}
WEFT_POSIX int sem_getvalue(sem_t* semaphore, int* units) noexcept {
  const Call call(WEFT_CALLER, semaphore);
  *units = static_cast<int>(as<Counter>(semaphore).owner);
  return 0;
}
WEFT_POSIX int sem_destroy(sem_t* /*semaphore*/) noexcept { return 0; }

WEFT_POSIX int pthread_barrier_init(pthread_barrier_t* barrier,
                                    const pthread_barrierattr_t* /*how*/,
                                    unsigned threads) noexcept {
  (new (&as<Counter>(barrier)) Counter)->owner = threads;
  return threads == 0 ? EINVAL : 0;
}
WEFT_POSIX int pthread_barrier_wait(pthread_barrier_t* object) noexcept {
  const Call call(WEFT_CALLER, object);
  auto& barrier = use<Counter>(object, Reason::barrier, call);
  std::uint64_t arrived = 1;
  for ([[maybe_unused]] const Thread& waiter : barrier) ++arrived;
  if (arrived < barrier.owner) return call.wait(Reason::barrier, &barrier);
  call.self.watch.reset();
  wake_all(barrier);
  return PTHREAD_BARRIER_SERIAL_THREAD;
}
WEFT_POSIX int pthread_barrier_destroy(pthread_barrier_t* barrier) noexcept {
  return destroy(barrier);
}

WEFT_POSIX int pthread_spin_init(pthread_spinlock_t* lock, int /*is_shared*/) noexcept {
  return *lock = 0, 0;
}
WEFT_POSIX int pthread_spin_trylock(pthread_spinlock_t* lock) noexcept {
  const Call call(WEFT_CALLER, const_cast<int*>(lock));
  return *lock ? EBUSY : (*lock = 1, 0);
}
WEFT_POSIX int pthread_spin_lock(pthread_spinlock_t* lock) noexcept {
  const Call call(WEFT_CALLER, const_cast<int*>(lock));
  while (*lock) call.step(const_cast<int*>(lock), 0, true);
  return *lock = 1, 0;
}
WEFT_POSIX int pthread_spin_unlock(pthread_spinlock_t* lock) noexcept {
  const Call call(WEFT_CALLER, const_cast<int*>(lock));
  return *lock = 0, 0;
}

}  // namespace weft::posix
