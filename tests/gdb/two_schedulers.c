// Two OS threads, of which only the second uses Weft. It is C, so every switch is in the library.
#include <pthread.h>
#include <st.h>
#include <unistd.h>

static void* blocker(void* argument) {
  pause();
  return argument;
}

static void* sleeper(void* argument) {
  const int mine = 77;
  st_thread_create(blocker, NULL, 0, 0);
  st_sleep(mine);
  return argument;
}

static void* second_os_thread(void* argument) {
  st_init();
  st_thread_join(st_thread_create(sleeper, argument, 1, 0), NULL);
  return NULL;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, second_os_thread, NULL);
  return pthread_join(thread, NULL);
}
