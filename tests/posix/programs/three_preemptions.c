// The watcher must see the writer's steps one by one, which takes three preemptions.
#include "pair.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static volatile int stage, noise[2];

static void dawdle(intptr_t who) {
  for (int i = 0; i < 3; ++i) noise[who] = i;
}

static void* writer(void* who) {
  if (!has_bug) pthread_mutex_lock(&lock);
  for (int next = 1; next <= 3; ++next) {
    dawdle((intptr_t)who);
    stage = next;
  }
  if (!has_bug) pthread_mutex_unlock(&lock);
  return NULL;
}

static void* watcher(void* who) {
  pthread_mutex_lock(&lock);
  const int first = stage;
  dawdle((intptr_t)who);
  const int second = stage;
  pthread_mutex_unlock(&lock);
  assert(!(first == 1 && second == 2));
  return NULL;
}

int main(int argc, char** argv) { RUN_THREADS(writer, watcher); }
