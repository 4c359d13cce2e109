// Two agents sell the last seat. Every use of `seats` is under the lock.
#include <assert.h>
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int seats = 1;

static int seats_left(void) {
  pthread_mutex_lock(&lock);
  const int left = seats;
  pthread_mutex_unlock(&lock);
  return left;
}

static void sell_seat(void) {
  pthread_mutex_lock(&lock);
  seats = seats - 1;
  pthread_mutex_unlock(&lock);
}

static void* agent(void* unused) {
  if (seats_left() > 0) sell_seat();
  return unused;
}

int main(void) {
  pthread_t agents[2];
  for (int i = 0; i < 2; ++i) pthread_create(&agents[i], NULL, agent, NULL);
  for (int i = 0; i < 2; ++i) pthread_join(agents[i], NULL);
  assert(seats == 0);
  return 0;
}
