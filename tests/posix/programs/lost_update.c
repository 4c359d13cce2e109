// Two threads add to one counter, as often as the second argument says.
#include "pair.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static volatile int counter;
static int rounds;

static void* add(void* unused) {
  for (int round = 0; round < rounds; ++round) {
    if (!has_bug) pthread_mutex_lock(&lock);
    counter = counter + 1;
    if (!has_bug) pthread_mutex_unlock(&lock);
  }
  return unused;
}

int main(int argc, char** argv) {
  rounds = argc > 2 ? atoi(argv[2]) : 1;
  RUN_THREADS(add, add);
  printf("counter %d\n", counter);
  if (argc <= 3) assert(counter == 2 * rounds);
}
