// Changes all that it can of its process, having checked that no earlier run's changes are there.
// The second argument names one more deed, which a few schedules do.
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>

#include "pair.h"

enum { page = 1 << 16, deep = 1 << 20 };

static _Alignas(page) char untouched[64 * page];
static int initialised = 7;
static atomic_int arrivals;
static char* const mapping = (char*)0x200000000;  // NOLINT(performance-no-int-to-ptr)

static void mark(volatile char* place) {
  assert(*place == 0);  // NOLINT(clang-analyzer-core.UndefinedBinaryOperatorResult)
  *place = 1;
}

static void* mark_stack(void* unused) {
  char frame[deep];
  mark(frame);
  arrivals = arrivals + 1;
  return unused;
}

static int parent_has_the_mapping(void) {
  char text[32];
  snprintf(text, sizeof text, "/proc/%d/maps", getppid());
  return fgets(text, sizeof text, fopen(text, "r")) && strncmp(text, "200000000-", 10) == 0;
}

int main(int argc, char** argv) {
  assert(initialised++ == 7 && !getenv("LEFT") && !dlopen("libutil.so.1", RTLD_NOW | RTLD_NOLOAD));
  assert(signal(SIGUSR1, SIG_IGN) == SIG_DFL && fcntl(99, F_GETFD) < 0);
  setenv("LEFT", "over", 1);
  assert(dlopen("libutil.so.1", RTLD_NOW) && dup2(1, 99) == 99);
  assert(mmap(mapping, page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == mapping);
  mark(&untouched[page]);
  mark((char*)sbrk(deep) + deep / 2);
  mark_stack(NULL);
  RUN_THREADS(mark_stack, mark_stack);
  printf("%s\n", parent_has_the_mapping() ? "borrowed" : "forked");
  if (arrivals == 3) return 0;
  if (strcmp(argv[2], "protect") == 0) mprotect(&untouched[page], page, PROT_NONE);
  if (strcmp(argv[2], "dawdle") == 0) system("sleep 0.3");
  if (strcmp(argv[2], "exec") == 0) fflush(stdout), execlp("sleep", "sleep", "0.3", NULL);
}
