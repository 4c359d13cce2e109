// Takes the place of the code in steps/17_wrong_switch/sync.c. The exercise's README says what each
// function must do. This is C.
#include <pthread.h>
#include <stdlib.h>

struct buffer {
  int capacity;
  // TODO: the items, and what threads need to share them.
};

struct buffer* buffer_new(int capacity) {
  struct buffer* buffer = calloc(1, sizeof *buffer);
  buffer->capacity = capacity;
  // TODO: set up the rest.
  return buffer;
}

void buffer_put(struct buffer* buffer, int item) {
  // TODO: wait for room, and add the item.
}

int buffer_get(struct buffer* buffer) {
  // TODO: wait for an item, and take the oldest.
  return 0;
}

struct barrier {
  int threads;
  // TODO
};

struct barrier* barrier_new(int threads) {
  struct barrier* barrier = calloc(1, sizeof *barrier);
  barrier->threads = threads;
  // TODO: set up the rest.
  return barrier;
}

void barrier_wait(struct barrier* barrier) {
  // TODO: wait until all the threads have come.
}
