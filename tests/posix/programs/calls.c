// What each POSIX call returns. It passes on Linux's own threads too, under any schedule.
#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier)
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <sys/wait.h>
#include <time.h>

#include "pair.h"

static pthread_mutex_t plain = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t recursive = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static pthread_rwlock_t table = PTHREAD_RWLOCK_INITIALIZER;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_barrier_t barrier;
static pthread_spinlock_t spin;
static pthread_key_t key;
static sem_t done;
static atomic_int serial, destroyed, cleaned;
static int initialised, counter, ends[2];

static struct timespec soon(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  time.tv_nsec += 3000000;
  return (struct timespec){time.tv_sec + time.tv_nsec / 1000000000, time.tv_nsec % 1000000000};
}

static int has_come(clockid_t clock, struct timespec time) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec > time.tv_sec || (now.tv_sec == time.tv_sec && now.tv_nsec >= time.tv_nsec);
}

static void* on_a_thread(Body* body) {
  pthread_t thread;
  void* result = NULL;
  assert(pthread_create(&thread, NULL, body, NULL) == 0 && pthread_join(thread, &result) == 0);
  return result;
}

static void* finds_all_taken(void* unused) {
  const struct timespec time = soon(CLOCK_REALTIME);
  assert(pthread_mutex_trylock(&plain) == EBUSY && pthread_mutex_unlock(&recursive) == EPERM);
  assert(pthread_mutex_timedlock(&plain, &time) == ETIMEDOUT && has_come(CLOCK_REALTIME, time));
  assert(pthread_rwlock_trywrlock(&table) == EBUSY);
  assert(pthread_rwlock_timedwrlock(&table, &time) == ETIMEDOUT);
  assert(pthread_rwlock_tryrdlock(&table) == 0 && pthread_rwlock_unlock(&table) == 0);
  assert(sem_trywait(&done) == -1 && errno == EAGAIN);
  assert(sem_timedwait(&done, &time) == -1 && errno == ETIMEDOUT);
  return unused;
}

static void* writes(void* unused) {
  assert(pthread_rwlock_wrlock(&table) == 0 && pthread_rwlock_rdlock(&table) == EDEADLK);
  pthread_rwlock_unlock(&table);
  return unused;
}

static void test_locks(void) {
  assert(pthread_mutex_lock(&recursive) == 0 && pthread_mutex_trylock(&recursive) == 0);
  assert(pthread_mutex_unlock(&recursive) == 0);
  pthread_mutex_lock(&plain);
  pthread_rwlock_rdlock(&table);
  on_a_thread(finds_all_taken);
  assert(pthread_mutex_destroy(&plain) == EBUSY);

  pthread_t writer;
  pthread_create(&writer, NULL, writes, NULL);
  usleep(1000);
  assert(pthread_rwlock_rdlock(&table) == 0);  // again, although a writer may be waiting
  pthread_rwlock_unlock(&table);
  pthread_rwlock_unlock(&table);
  pthread_join(writer, NULL);

  pthread_mutex_t checked;
  pthread_mutexattr_t kind;
  pthread_mutexattr_init(&kind);
  pthread_mutexattr_settype(&kind, PTHREAD_MUTEX_ERRORCHECK);
  pthread_mutex_init(&checked, &kind);
  assert(pthread_mutex_lock(&checked) == 0 && pthread_mutex_lock(&checked) == EDEADLK);

  pthread_cond_t never;
  pthread_condattr_t clock;
  pthread_condattr_init(&clock);
  pthread_condattr_setclock(&clock, CLOCK_MONOTONIC);
  pthread_cond_init(&never, &clock);
  const struct timespec time = soon(CLOCK_MONOTONIC);
  assert(pthread_cond_timedwait(&never, &checked, &time) == ETIMEDOUT);
  assert(has_come(CLOCK_MONOTONIC, time) && pthread_mutex_unlock(&checked) == 0);
  assert(pthread_mutex_unlock(&checked) == EPERM && pthread_mutex_destroy(&checked) == 0);
}

static void initialise(void) {
  sched_yield();
  ++initialised;
}

static void count(void* tally) { ++*(atomic_int*)tally; }

static void* one_of_three(void* unused) {
  pthread_once(&once, initialise);
  assert(initialised == 1 && pthread_getspecific(key) == NULL);
  pthread_setspecific(key, &destroyed);
  for (int round = 1; round <= 2; ++round) {
    pthread_spin_lock(&spin);
    ++counter;
    pthread_spin_unlock(&spin);
    // NOLINTNEXTLINE(bugprone-posix-return): this result is -1
    serial += pthread_barrier_wait(&barrier) == PTHREAD_BARRIER_SERIAL_THREAD;
    assert(counter >= 3 * round);
  }
  return unused;
}

static void* exits(void* unused) {
  char large[1 << 20];
  assert(pthread_join(pthread_self(), NULL) == EDEADLK && snprintf(large, 2, "x") == 1);
  pthread_cleanup_push(count, &cleaned);
  pthread_exit(&cleaned);
  pthread_cleanup_pop(0);
  return unused;
}

static void* reads_a_pipe(void* unused) {
  char letter = 0;
  assert(read(ends[0], &letter, 1) == 1 && letter == 'x');
  sem_post(&done);
  return unused;
}

static void on_signal(int number) { sem_post(&done); }

static void* outlives_main(void* unused) {
  usleep(1000);
  puts("all passed");
  return unused;
}

int main(int argc, char** argv) {
  sem_init(&done, 0, 0);
  test_locks();

  pthread_key_create(&key, count);
  pthread_setspecific(key, &cleaned);
  pthread_barrier_init(&barrier, NULL, 3);
  pthread_spin_init(&spin, 0);
  RUN_THREADS(one_of_three, one_of_three, one_of_three);
  assert(serial == 2 && destroyed == 3 && counter == 6 && pthread_getspecific(key) == &cleaned);
  assert(on_a_thread(exits) == &cleaned && cleaned == 1);

  pthread_t thread;
  assert(pipe(ends) == 0 && pthread_create(&thread, NULL, reads_a_pipe, NULL) == 0);
  assert(pthread_detach(thread) == 0 && write(ends[1], "x", 1) == 1 && sem_wait(&done) == 0);
  signal(SIGUSR1, on_signal);
  assert(raise(SIGUSR1) == 0 && sem_trywait(&done) == 0);

  pthread_create(&thread, NULL, outlives_main, NULL);
  fflush(stdout);
  if (fork() == 0) {  // the child must not have that thread
    usleep(2000);
    fflush(stdout);
    _exit(0);
  }
  wait(NULL);
  pthread_exit(NULL);
}
