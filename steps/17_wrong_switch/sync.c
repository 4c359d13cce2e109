#include "sync.h"

#include <pthread.h>
#include <stdlib.h>

// A ring: `count` items, the oldest of them in slot `oldest`.
struct buffer {
  pthread_mutex_t mutex;
  pthread_cond_t has_room, has_item;
  int capacity, oldest, count;
  int* slots;
};

struct buffer* buffer_new(int capacity) {
  struct buffer* buffer = calloc(1, sizeof *buffer);
  pthread_mutex_init(&buffer->mutex, NULL);
  pthread_cond_init(&buffer->has_room, NULL);
  pthread_cond_init(&buffer->has_item, NULL);
  buffer->capacity = capacity;
  buffer->slots = calloc(capacity, sizeof *buffer->slots);
  return buffer;
}

void buffer_put(struct buffer* buffer, int item) {
  pthread_mutex_lock(&buffer->mutex);
  while (buffer->count == buffer->capacity) pthread_cond_wait(&buffer->has_room, &buffer->mutex);
  buffer->slots[(buffer->oldest + buffer->count) % buffer->capacity] = item;
  ++buffer->count;
  pthread_cond_signal(&buffer->has_item);
  pthread_mutex_unlock(&buffer->mutex);
}

int buffer_get(struct buffer* buffer) {
  pthread_mutex_lock(&buffer->mutex);
  while (buffer->count == 0) pthread_cond_wait(&buffer->has_item, &buffer->mutex);
  const int item = buffer->slots[buffer->oldest];
  buffer->oldest = (buffer->oldest + 1) % buffer->capacity;
  --buffer->count;
  pthread_cond_signal(&buffer->has_room);
  pthread_mutex_unlock(&buffer->mutex);
  return item;
}

// A waiter watches the round, not the count, which a quick thread may already have raised again.
struct barrier {
  pthread_mutex_t mutex;
  pthread_cond_t opened;
  int threads, arrived;
  unsigned round;
};

struct barrier* barrier_new(int threads) {
  struct barrier* barrier = calloc(1, sizeof *barrier);
  pthread_mutex_init(&barrier->mutex, NULL);
  pthread_cond_init(&barrier->opened, NULL);
  barrier->threads = threads;
  return barrier;
}

void barrier_wait(struct barrier* barrier) {
  pthread_mutex_lock(&barrier->mutex);
  const unsigned round = barrier->round;
  if (++barrier->arrived == barrier->threads) {
    barrier->arrived = 0;
    ++barrier->round;
    pthread_cond_broadcast(&barrier->opened);
  }
  while (barrier->round == round) pthread_cond_wait(&barrier->opened, &barrier->mutex);
  pthread_mutex_unlock(&barrier->mutex);
}
