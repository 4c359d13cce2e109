// It counts on a mutex going to the thread that has waited for it.
#include "pair.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t served;
static int was_served;

static void* holder(void* unused) {
  pthread_mutex_lock(&lock);
  sleep(2);
  pthread_mutex_unlock(&lock);
  if (!has_bug) sem_wait(&served);
  pthread_mutex_lock(&lock);
  assert(was_served);
  pthread_mutex_unlock(&lock);
  return unused;
}

static void* waiter(void* unused) {
  sleep(1);
  pthread_mutex_lock(&lock);
  was_served = 1;
  pthread_mutex_unlock(&lock);
  sem_post(&served);
  return unused;
}

int main(int argc, char** argv) {
  sem_init(&served, 0, 0);
  RUN_THREADS(holder, waiter);
}
