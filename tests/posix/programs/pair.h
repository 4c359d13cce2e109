// Each program here is a pair: `PROGRAM bug` has a bug, and `PROGRAM fixed` does not.
#pragma once

#include <assert.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef void* Body(void*);

static int has_bug;

// Runs the bodies, which end with NULL, as threads. Each is given its index.
static inline void run_threads(char** arguments, Body* const* bodies) {
  pthread_t threads[32];
  intptr_t count = 0;
  has_bug = strcmp(arguments[1], "bug") == 0;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  for (; bodies[count]; ++count) pthread_create(&threads[count], NULL, bodies[count], (void*)count);
  while (count > 0) pthread_join(threads[--count], NULL);
}
#define RUN_THREADS(...) run_threads(argv, (Body* const[]){__VA_ARGS__, NULL})
