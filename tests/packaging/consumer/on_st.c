#include <st.h>
#include <stdio.h>

static void* work(void* answer) {
  weft_set_name(st_thread_self(), "worker");
  st_usleep(1000);
  *(int*)answer = 42;
  return NULL;
}

int main(void) {
  int answer = 0;
  if (st_init() != 0) return 1;
  st_thread_join(st_thread_create(work, &answer, 1, 0), NULL);
  printf("%d\n", answer);
  return 0;
}
