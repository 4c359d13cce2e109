#include "library.h"

#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

int query_square(int fd, int number) {
  const struct timeval patience = {.tv_sec = 0, .tv_usec = 100000};
  setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  int answer = 0;
  if (write(fd, &number, sizeof number) != sizeof number) return -1;
  if (read(fd, &answer, sizeof answer) != sizeof answer) return -1;
  return answer;
}
