// Forks and waits as often as its argument says. cost.py compares a schedule with this.
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char** argv) {
  for (int left = argc > 1 ? atoi(argv[1]) : 0; left > 0; --left) {
    if (fork() == 0) _exit(0);
    wait(NULL);
  }
}
