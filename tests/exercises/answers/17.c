// A buffer with one condition, and a barrier of two turnstiles. This answer is model-written.
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

struct buffer {
  pthread_mutex_t lock;
  pthread_cond_t moved;
  long capacity, puts, gets;
  int items[];
};

struct buffer* buffer_new(int capacity) {
  struct buffer* b = malloc(sizeof *b + capacity * sizeof(int));
  *b = (struct buffer){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, capacity, 0, 0};
  return b;
}

void buffer_put(struct buffer* b, int item) {
  pthread_mutex_lock(&b->lock);
  while (b->puts - b->gets == b->capacity) pthread_cond_wait(&b->moved, &b->lock);
  b->items[b->puts++ % b->capacity] = item;
  pthread_mutex_unlock(&b->lock);
  pthread_cond_broadcast(&b->moved);  // for getters
}

int buffer_get(struct buffer* b) {
  pthread_mutex_lock(&b->lock);
  while (b->puts == b->gets) pthread_cond_wait(&b->moved, &b->lock);
  const int item = b->items[b->gets++ % b->capacity];
  pthread_cond_broadcast(&b->moved);  // for putters
  pthread_mutex_unlock(&b->lock);
  return item;
}

struct barrier {
  sem_t lock, in, out;
  int threads, inside;
};

struct barrier* barrier_new(int threads) {
  struct barrier* b = calloc(1, sizeof *b);
  sem_init(&b->lock, 0, 1);
  sem_init(&b->in, 0, 0);
  sem_init(&b->out, 0, 0);
  b->threads = threads;
  return b;
}

static void pass(struct barrier* b, sem_t* turnstile, int step, int last) {
  sem_wait(&b->lock);
  b->inside += step;
  for (int n = b->inside == last ? b->threads : 0; n > 0; --n) sem_post(turnstile);
  sem_post(&b->lock);
  sem_wait(turnstile);
}

void barrier_wait(struct barrier* b) {
  pass(b, &b->in, 1, b->threads);
  pass(b, &b->out, -1, 0);
}
