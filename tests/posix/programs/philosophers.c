// Each thinks for a different time first, so they collide only if one is held up.
#include "pair.h"

static sem_t forks[5];

static void* philosopher(void* index) {
  const intptr_t seat = (intptr_t)index, swaps = !has_bug && seat == 4;
  sem_t *first = &forks[(seat + swaps) % 5], *second = &forks[(seat + 1 - swaps) % 5];
  usleep(100000 * (seat + 1));
  sem_wait(first);
  sem_wait(second);
  sem_post(second);
  sem_post(first);
  return NULL;
}

int main(int argc, char** argv) {
  for (int seat = 0; seat < 5; ++seat) sem_init(&forks[seat], 0, 1);
  RUN_THREADS(philosopher, philosopher, philosopher, philosopher, philosopher);
}
