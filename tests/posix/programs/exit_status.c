// main may look at the result before it is there, and says so only by its status.
#include "pair.h"

static volatile int result;

static void* compute(void* unused) {
  result = 42;
  return unused;
}

int main(int argc, char** argv) {
  pthread_t thread;
  pthread_create(&thread, NULL, compute, NULL);
  if (strcmp(argv[1], "fixed") == 0) pthread_join(thread, NULL);
  return result == 42 ? 0 : 3;
}
