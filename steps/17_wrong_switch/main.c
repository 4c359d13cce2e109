// Two threads add to one counter, with no lock. The argument says how often.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sync.h"

static volatile int counter;
static int rounds = 100;

static void* add(void* unused) {
  for (int left = rounds; left > 0; --left) counter = counter + 1;
  return unused;
}

int main(int argc, char** argv) {
  if (argc > 1 && strcmp(argv[1], "pipeline") == 0) return run_pipeline();
  if (argc > 1) rounds = atoi(argv[1]);
  pthread_t first, second;
  pthread_create(&first, NULL, add, NULL);
  pthread_create(&second, NULL, add, NULL);
  pthread_join(first, NULL);
  pthread_join(second, NULL);
  printf("the counter is %d, and should be %d\n", counter, 2 * rounds);
  return 0;
}
