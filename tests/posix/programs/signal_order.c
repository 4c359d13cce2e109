// It counts on a signal waking the thread that has waited longest.
#include "pair.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t moved = PTHREAD_COND_INITIALIZER;
static intptr_t turn;

static void* take_turn(void* index) {
  sleep(index ? (intptr_t)index : 9);
  pthread_mutex_lock(&lock);
  while (turn != (intptr_t)index) pthread_cond_wait(&moved, &lock);
  ++turn;
  has_bug ? pthread_cond_signal(&moved) : pthread_cond_broadcast(&moved);
  pthread_mutex_unlock(&lock);
  return NULL;
}

int main(int argc, char** argv) { RUN_THREADS(take_turn, take_turn, take_turn); }
