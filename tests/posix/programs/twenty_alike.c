// The checker must run after some writer has begun, and before any of twenty has finished.
#include "pair.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static volatile int begun, finished;

static void* writer(void* unused) {
  if (!has_bug) pthread_mutex_lock(&lock);
  begun = 1;
  finished = 1;
  if (!has_bug) pthread_mutex_unlock(&lock);
  return unused;
}

static void* checker(void* unused) {
  pthread_mutex_lock(&lock);
  assert(!begun || finished);
  pthread_mutex_unlock(&lock);
  return unused;
}

#define FIVE writer, writer, writer, writer, writer
int main(int argc, char** argv) { RUN_THREADS(FIVE, FIVE, FIVE, FIVE, checker); }
