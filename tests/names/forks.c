/* Four processes that each make the same switches, and so share their numbers. The children run
 * first, so the first file of the trace is not the parent's. */
#include <st.h>
#include <stdlib.h>
#include <sys/wait.h>

static st_cond_t never;

static void* nap(void* unused) {
  st_cond_timedwait(never, 1000);
  return unused;
}

static void work(const char* name) {
  never = st_cond_new();
  st_thread_t thread = st_thread_create(nap, NULL, 1, 0);
  weft_set_name(thread, name);
  st_thread_join(thread, NULL);
}

static int is_child(void) {
  if (fork() == 0) return 1;
  wait(NULL);
  return 0;
}

int main(void) {
  if (system("true") != 0) return 1; /* makes a process, but is no fork */
  if (is_child()) {
    work("first");
  } else if (is_child()) {
    work(is_child() ? "grandchild" : "second");
  } else {
    work("parent");
  }
  return 0;
}
