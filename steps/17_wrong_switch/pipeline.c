// In each round, main passes four numbers to two workers, and all three then meet at a barrier.
#include <pthread.h>
#include <stdio.h>

#include "sync.h"

enum { ROUNDS = 2 };
static struct buffer* numbers;
static struct barrier* meeting;
static int sums[2][ROUNDS];

static void* worker(void* own_sums) {
  for (int round = 0; round < ROUNDS; ++round) {
    const int first = buffer_get(numbers);
    ((int*)own_sums)[round] = first + buffer_get(numbers);
    barrier_wait(meeting);
  }
  return NULL;
}

int run_pipeline(void) {
  numbers = buffer_new(2);
  meeting = barrier_new(3);
  pthread_t workers[2];
  for (int i = 0; i < 2; ++i) pthread_create(&workers[i], NULL, worker, sums[i]);
  for (int round = 0; round < ROUNDS; ++round) {
    for (int number = 1; number <= 4; ++number) buffer_put(numbers, number);
    barrier_wait(meeting);
    printf("round %d: the sum is %d, and should be 10\n", round + 1,
           sums[0][round] + sums[1][round]);
  }
  for (int i = 0; i < 2; ++i) pthread_join(workers[i], NULL);
  return 0;
}
