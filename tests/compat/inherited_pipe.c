/* Reads the inherited pipe whose descriptor is its argument, and prints what others would see. */
#include <fcntl.h>
#include <st.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  if (argc != 2 || st_init() != 0) return 2;
  const int fd = dup(atoi(argv[1]));
  st_netfd_t handle = st_netfd_open(fd);
  char byte;
  const int timed_out = st_read(handle, &byte, 1, 1000) < 0 && errno == ETIME;
  printf("%s, %s\n", timed_out ? "timed out" : "returned",
         fcntl(fd, F_GETFL) & O_NONBLOCK ? "non-blocking" : "blocking");
  return st_netfd_close(handle);
}
