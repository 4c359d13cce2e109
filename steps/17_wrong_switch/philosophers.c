// Three philosophers sit round a table, with one fork between each two. Each needs two to eat.
#include <pthread.h>
#include <stdio.h>

static pthread_mutex_t fork_a = PTHREAD_MUTEX_INITIALIZER, fork_b = PTHREAD_MUTEX_INITIALIZER,
                       fork_c = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t* table[] = {&fork_a, &fork_b, &fork_c, &fork_a};

static void* dine(void* place) {
  pthread_mutex_t** forks = place;
  pthread_mutex_lock(forks[0]);  // the one on the left
  pthread_mutex_lock(forks[1]);  // the one on the right
  pthread_mutex_unlock(forks[1]);
  pthread_mutex_unlock(forks[0]);
  return NULL;
}

int main(void) {
  pthread_t diners[3];
  for (int i = 0; i < 3; ++i) pthread_create(&diners[i], NULL, dine, &table[i]);
  for (int i = 0; i < 3; ++i) pthread_join(diners[i], NULL);
  puts("all have eaten");
  return 0;
}
