/* The least that echo can cost: an edge-triggered epoll loop with no threads, and one recv and one
 * send for each message. */
#include <sys/epoll.h>

#include "workload.h"

static void exchange(int type) {
  static char buffer[buffer_size];
  static struct epoll_event ready[4096];
  int* fds = socket_pairs(type, width);
  const int epoll = epoll_create1(0);
  for (long i = 0; i < 2 * width; ++i) {
    struct epoll_event event = {.events = EPOLLIN | EPOLLET, .data.u32 = i};
    REQUIRE(epoll_ctl(epoll, EPOLL_CTL_ADD, fds[i], &event) == 0);
  }
  start_timing();
  for (long i = 0; i < width; ++i) REQUIRE(send(fds[2 * i], buffer, message_size, 0) > 0);
  while (completed < operations) {
    for (int i = 0, count = epoll_wait(epoll, ready, 4096, -1); i < count; ++i) {
      const int fd = fds[ready[i].data.u32];
      REQUIRE(recv(fd, buffer, sizeof buffer, 0) == message_size);
      REQUIRE(send(fd, buffer, message_size, 0) == message_size);
      completed += ready[i].data.u32 % 2 == 0;
    }
  }
  free(fds);
}

static void echo(void) { exchange(SOCK_STREAM); }
static void udp(void) { exchange(SOCK_DGRAM); }

int main(int argc, char** argv) {
  const struct Workload workloads[] = {{"echo", echo}, {"udp", udp}, {NULL, NULL}};
  return run_workload(argc, argv, workloads);
}
