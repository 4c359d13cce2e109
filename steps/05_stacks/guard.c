// A guard in plain C: map some pages, forbid the lowest, and walk down into it.
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

int main(void) {
  const long page = sysconf(_SC_PAGESIZE);
  char* base = mmap(NULL, 4 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (base == MAP_FAILED || mprotect(base, page, PROT_NONE) != 0) {
    perror("no guard");
    return 1;
  }
  for (int n = 3; n >= 0; --n) {
    fprintf(stderr, "touching page %d\n", n);
    base[n * page] = 1;
  }
  fprintf(stderr, "nothing stopped us\n");
}
