/* A program whose wrappers are in a file of their own, as far as its debug information says. */
#include <st.h>

void net_sleep(void);
void net_join(st_thread_t thread);

static void* one(void* unused) { return net_sleep(), unused; }

static void* other(void* unused) { return net_sleep(), net_sleep(), unused; }

int main(void) {
  st_init();
  st_thread_create(other, NULL, 0, 0);
  net_join(st_thread_create(one, NULL, 1, 0));
  return 0;
}

#line 1 "net.c"
void net_sleep(void) { st_usleep(1000); }

void net_join(st_thread_t thread) { st_thread_join(thread, NULL); }
