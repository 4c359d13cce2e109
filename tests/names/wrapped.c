/* A program that reaches st.h only through wrappers of its own, and then deadlocks. */
#include <st.h>
#include <stdlib.h>

static st_mutex_t table_lock;
static volatile int calls; /* counted after each, so that none is a tail call */

struct job {
  void (*function)(void);
};

__attribute__((noinline)) static void my_sleep_in_earnest(int ms) {
  st_usleep(ms * 1000ULL); /* wrapper */
  ++calls;
}

__attribute__((noinline)) static void my_sleep(int ms) {
  my_sleep_in_earnest(ms); /* outer wrapper */
  ++calls;
}

static inline void my_lock(st_mutex_t mutex) {
  st_mutex_lock(mutex);
  ++calls;
}

__attribute__((noinline)) static void my_wait(st_cond_t condition) {
  st_cond_wait(condition); /* in the wrapper */
  ++calls;
}

static void* my_trampoline(void* job) {
  ((struct job*)job)->function();
  return NULL;
}

__attribute__((noinline)) static void my_start(struct job* job) {
  st_thread_create(my_trampoline, job, 0, 0);
  ++calls;
}

static void player(void) {
  my_sleep(1);         /* player sleeps */
  my_lock(table_lock); /* player locks */
}

static void* waiter(void* condition) {
  st_cond_wait(condition);
  return NULL;
}

int main(int count, char** arguments) {
  static struct job job = {player};
  st_init();
  table_lock = st_mutex_new();
  my_lock(table_lock);
  st_cond_t condition = st_cond_new();
  weft_name_cond(condition, "by hand");
  if (count <= 3) st_thread_create(waiter, condition, 0, 0);
  for (int players = count > 1 ? atoi(arguments[1]) : 1; players > 0; --players) {
    my_start(&job); /* start */
  }
  for (int rounds = count > 2 ? atoi(arguments[2]) : 1; rounds > 0; --rounds) {
    my_sleep(2); /* main sleeps */
  }
  my_wait(st_cond_new()); /* main waits */
  return 0;
}
