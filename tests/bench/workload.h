/* What every benchmark program shares. Each is run as `PROGRAM WORKLOAD OPERATIONS WIDTH`, where
 * the width is usually a number of threads, and prints nanoseconds for each operation. */
#ifndef WEFT_BENCH_WORKLOAD_H
#define WEFT_BENCH_WORKLOAD_H

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>

/* NOLINTBEGIN(modernize-*): also compiled as C */
#define REQUIRE(condition) ((condition) ? (void)0 : (perror(#condition), exit(2)))

enum { message_size = 64, buffer_size = 4096, bench_stack_size = 65536 };

static long operations, width;
static long completed; /* counted as they happen, so a workload that skips work is caught */
static double started;

static inline double nanoseconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

/* Call after set-up that should not be timed. */
static inline void start_timing(void) { started = nanoseconds(); }

struct Workload {
  const char* name;
  void (*run)(void);
};

static inline int run_workload(int argc, char** argv, const struct Workload* workloads) {
  for (; argc == 4 && workloads->name; ++workloads) {
    if (strcmp(workloads->name, argv[1]) != 0) continue;
    operations = atol(argv[2]);
    width = atol(argv[3]);
    start_timing();
    workloads->run();
    const double elapsed = nanoseconds() - started;
    REQUIRE(completed > operations - 2 * width && completed > 0);
    printf("%.2f\n", elapsed / (double)completed);
    return 0;
  }
  fprintf(stderr, "usage: %s WORKLOAD OPERATIONS WIDTH\n", argv[0]);
  return 2;
}

static inline int bound_socket(int type, struct sockaddr_in* address) {
  socklen_t size = sizeof *address;
  const int fd = socket(AF_INET, type, 0);
  memset(address, 0, size);
  address->sin_family = AF_INET;
  address->sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  REQUIRE(bind(fd, (struct sockaddr*)address, size) == 0);
  REQUIRE(getsockname(fd, (struct sockaddr*)address, &size) == 0);
  REQUIRE(type != SOCK_STREAM || listen(fd, 1024) == 0);
  return fd;
}

/* Connected loopback sockets: number 2i talks to number 2i + 1. */
static inline int* socket_pairs(int type, long pairs) {
  int* fds = (int*)calloc(2 * pairs, sizeof *fds);
  struct sockaddr_in server, client;
  const int listener = bound_socket(SOCK_STREAM, &server), on = 1;
  for (int* pair = fds; pair < fds + 2 * pairs; pair += 2) {
    if (type == SOCK_DGRAM) {
      pair[0] = bound_socket(type, &client);
      pair[1] = bound_socket(type, &server);
      REQUIRE(connect(pair[1], (struct sockaddr*)&client, sizeof client) == 0);
    } else {
      pair[0] = socket(AF_INET, type, 0);
    }
    REQUIRE(connect(pair[0], (struct sockaddr*)&server, sizeof server) == 0);
    if (type == SOCK_DGRAM) continue;
    REQUIRE((pair[1] = accept(listener, NULL, NULL)) >= 0);
    setsockopt(pair[0], IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    setsockopt(pair[1], IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  }
  return fds;
}
/* NOLINTEND(modernize-*) */

#endif
