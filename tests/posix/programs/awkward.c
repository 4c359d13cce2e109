// Programs that are hard to explore. The second argument picks one.
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <time.h>

#include "pair.h"

static pthread_mutex_t locks[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
static volatile long flag, counter;
static long bound = INT64_MAX;
static int word;

static void* counts(void* unused) {
  while (!flag) counter = counter + 1;
  return unused;
}

static void* computes(void* unused) {
  double sum = 0;
  for (long i = 0; i < bound; ++i) sum += 1;
  return sum > 0 ? unused : &word;
}

static void* spins(void* unused) {
  while (!flag) continue;
  return unused;
}

static void* sets_late(void* unused) {
  sleep(30);
  flag = 1;
  return unused;
}

static void* watches_the_clock(void* unused) {
  for (const time_t start = time(NULL); time(NULL) < start + 10;) continue;
  return unused;
}

// The compiler does not see this exchange.
__attribute__((no_sanitize_thread, noinline)) static int exchange(int value) {
#ifdef __x86_64__
  __asm__ volatile("xchg %0, %1" : "+r"(value), "+m"(word));
  return value;
#else
  return __atomic_exchange_n(&word, value, __ATOMIC_SEQ_CST);
#endif
}

static void* locks_in_assembly(void* unused) {
  while (exchange(1)) continue;
  counter = counter + 1;
  exchange(0);
  return unused;
}

static void* backs_off(void* index) {
  pthread_mutex_t *first = &locks[index != NULL], *second = &locks[index == NULL];
  for (int got = 0; !got; sched_yield()) {
    pthread_mutex_lock(first);
    sched_yield();
    if ((got = pthread_mutex_trylock(second) == 0)) pthread_mutex_unlock(second);
    pthread_mutex_unlock(first);
  }
  return NULL;
}

static void* hogs_a_lock(void* index) {
  for (int stop = 0; !stop;) {
    pthread_mutex_lock(locks);
    usleep(1000);
    stop = (flag |= index != NULL) != 0;
    pthread_mutex_unlock(locks);
  }
  return NULL;
}

static void* idles_or_exits(void* index) {
  if (!index) {
    for (;;) {
    }
  }
  usleep(50000);
  exit(0);
}

static void* chats(void* unused) {
  while (!flag) puts("still here, and with a good deal to say about it");
  return unused;
}

static void* reads(void* unused) {
  char line[16];
  if (fgets(line, sizeof line, stdin)) printf("read %s", line);
  return unused;
}

static void* blocks(void* unused) {
  int ends[2];
  if (pipe(ends) == 0 && fork() >= 0) fgetc(fdopen(ends[0], "r"));
  return unused;
}

static void* uses_a_file(void* unused) {
  FILE* file = fopen("notes", "wx");
  assert(file);
  system("sleep 0.01");
  fclose(file);
  unlink("notes");
  return unused;
}

static void* waits_on_a_futex(void* unused) {
  syscall(SYS_futex, &word, FUTEX_WAIT, 0, NULL, NULL, 0);
  return unused;
}

int main(int argc, char** argv) {
#define CASE(name, ...) \
  if (strcmp(argv[2], #name) == 0) return RUN_THREADS(__VA_ARGS__), 0
  CASE(endless, counts, counts);
  CASE(long, computes, computes);
  CASE(stuck, spins, spins);
  CASE(spin, spins, sets_late);
  CASE(clock, watches_the_clock, watches_the_clock);
  CASE(assembly, locks_in_assembly, locks_in_assembly);
  CASE(backoff, backs_off, backs_off);
  CASE(hog, hogs_a_lock, hogs_a_lock);
  CASE(empty, idles_or_exits, idles_or_exits);
  CASE(chatty, chats, chats);
  CASE(input, reads, reads);
  CASE(blocked, blocks);
  CASE(file, uses_a_file, sets_late);
  CASE(futex, waits_on_a_futex);
  abort();
}
