/* Workloads on st.h alone, so the same source measures Weft and the original. */
#include <st.h>
#include <stdint.h>

#include "workload.h"

static const st_utime_t minute = 60000000;

static st_thread_t start(void* (*body)(void*), long number) {
  /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
  st_thread_t thread = st_thread_create(body, (void*)number, 1, bench_stack_size);
  REQUIRE(thread);
  return thread;
}

static void run_threads(void* (*body)(void*), long count) {
  st_thread_t* threads = calloc(count, sizeof(st_thread_t));
  for (long i = 0; i < count; ++i) threads[i] = start(body, i);
  for (long i = 0; i < count; ++i) REQUIRE(st_thread_join(threads[i], NULL) == 0);
  free(threads);
}

/* ring: a token goes round, with a condition for each thread. timed: every wait also sets a long
 * timeout. deadlines: every wait sets a random one, as often earlier than the last as later. */
static st_cond_t* my_turn;
static long token;
static enum { no_timeouts, steady_timeouts, random_timeouts } timeouts;

static void* pass_token(void* number) {
  const long me = (long)number, next = (me + 1) % width;
  uint64_t random = me;
  for (long round = operations / width; round > 0; --round) {
    while (token != me) {
      if (timeouts == no_timeouts) {
        st_cond_wait(my_turn[me]);
        continue;
      }
      random = timeouts == random_timeouts ? random * 6364136223846793005U + 1 : (uint64_t)me << 44;
      st_cond_timedwait(my_turn[me], minute + (random >> 38));
    }
    token = next;
    ++completed;
    st_cond_signal(my_turn[next]);
  }
  return NULL;
}

static void ring(void) {
  my_turn = calloc(width, sizeof(st_cond_t));
  for (long i = 0; i < width; ++i) my_turn[i] = st_cond_new();
  start_timing();
  run_threads(pass_token, width);
}

static void timed(void) { timeouts = steady_timeouts, ring(); }
static void deadlines(void) { timeouts = random_timeouts, ring(); }

/* spawn: create a thread and join it. burst: `width` threads are alive at once, again and again. */
static void* count_one(void* unused) { return ++completed, unused; }
static void* nap_once(void* unused) { return st_usleep(0), count_one(unused); }

static void spawn(void) {
  while (completed < operations) REQUIRE(st_thread_join(start(count_one, 0), NULL) == 0);
}

static void burst(void) {
  while (completed < operations) run_threads(nap_once, width);
}

/* nap: threads sleep for no time, over and over. */
static void* keep_napping(void* unused) {
  for (long round = operations / width; round > 0; --round) nap_once(unused);
  return NULL;
}

static void nap(void) { run_threads(keep_napping, width); }

/* mutex: every lock has to wait for a hand-over. */
static st_mutex_t lock;

static void* contend(void* unused) {
  for (long round = operations / width; round > 0; --round) {
    REQUIRE(st_mutex_lock(lock) == 0);
    if (completed++ == 0) st_usleep(0); /* the others line up, and the queue never empties again */
    st_mutex_unlock(lock);
  }
  return unused;
}

static void mutex(void) {
  lock = st_mutex_new();
  run_threads(contend, width);
}

/* queue: half the threads put items in a buffer of eight, and half take them out. */
static st_cond_t has_item, has_room;
static long items;

static void* produce_or_consume(void* number) {
  const long produces = (long)number % 2;
  for (long round = 2 * operations / width; round > 0; --round) {
    while (items == (produces ? 8 : 0)) st_cond_wait(produces ? has_room : has_item);
    items += produces ? 1 : -1;
    completed += produces;
    st_cond_signal(produces ? has_item : has_room);
  }
  return NULL;
}

static void queue(void) {
  has_item = st_cond_new();
  has_room = st_cond_new();
  run_threads(produce_or_consume, width);
}

/* echo: pairs of threads exchange short messages over TCP. udp: in datagrams. crowd: one pair
 * does, while `width` more stay silent. */
static st_netfd_t* ends;

static void open_ends(int type, long pairs) {
  int* fds = socket_pairs(type, pairs);
  ends = calloc(2 * pairs, sizeof(st_netfd_t));
  for (long i = 0; i < 2 * pairs; ++i) REQUIRE(ends[i] = st_netfd_open_socket(fds[i]));
  free(fds);
  start_timing();
}

static void* exchange(void* number) {
  st_netfd_t end = ends[(long)number];
  const int answers = (long)number % 2 != 0;
  char buffer[buffer_size] = {0};
  for (long round = operations / width; round > 0; --round) {
    if (answers) REQUIRE(st_read(end, buffer, sizeof buffer, minute) == message_size);
    REQUIRE(st_write(end, buffer, message_size, minute) == message_size);
    if (!answers) REQUIRE(st_read(end, buffer, sizeof buffer, minute) == message_size);
    completed += answers;
  }
  return NULL;
}

static void echo(void) { open_ends(SOCK_STREAM, width), run_threads(exchange, 2 * width); }
static void udp(void) { open_ends(SOCK_DGRAM, width), run_threads(exchange, 2 * width); }

static void* stay_silent(void* number) {
  char byte;
  st_read(ends[(long)number], &byte, 1, ST_UTIME_NO_TIMEOUT);
  return NULL;
}

static void crowd(void) {
  open_ends(SOCK_STREAM, 1 + width);
  for (long i = 0; i < 2 * width; ++i) start(stay_silent, 2 + i);
  st_usleep(1000);
  width = 1;
  start_timing();
  run_threads(exchange, 2);
}

/* bulk: each operation sends a megabyte. */
static void* stream(void* number) {
  static char megabyte[1 << 20];
  st_netfd_t end = ends[(long)number];
  for (long round = operations / width; round > 0; --round) {
    const int sends = (long)number % 2 != 0;
    REQUIRE((sends ? st_write(end, megabyte, sizeof megabyte, minute)
                   : st_read_fully(end, megabyte, sizeof megabyte, minute)) == sizeof megabyte);
    completed += sends;
  }
  return NULL;
}

static void bulk(void) { open_ends(SOCK_STREAM, width), run_threads(stream, 2 * width); }

/* churn: each operation is a new connection, one exchange and a close. */
static st_netfd_t listener;
static struct sockaddr_in server;

static void visit(void) {
  const struct linger reset = {1, 0}; /* leaves no port in TIME_WAIT to slow the next run */
  char buffer[buffer_size];
  st_netfd_t end = st_netfd_open_socket(socket(AF_INET, SOCK_STREAM, 0));
  REQUIRE(end && st_connect(end, (struct sockaddr*)&server, sizeof server, minute) == 0);
  REQUIRE(st_read(end, buffer, sizeof buffer, minute) == message_size);
  setsockopt(st_netfd_fileno(end), SOL_SOCKET, SO_LINGER, &reset, sizeof reset);
  ++completed;
  st_netfd_close(end);
}

static void greet(void) {
  char buffer[buffer_size] = {0};
  st_netfd_t end = st_accept(listener, NULL, NULL, minute);
  REQUIRE(end && st_write(end, buffer, message_size, minute) == message_size);
  st_read(end, buffer, sizeof buffer, minute);
  st_netfd_close(end);
}

static void* connect_or_accept(void* number) {
  for (long round = operations / width; round > 0; --round) (long)number % 2 ? greet() : visit();
  return NULL;
}

static void churn(void) {
  REQUIRE(listener = st_netfd_open_socket(bound_socket(SOCK_STREAM, &server)));
  run_threads(connect_or_accept, 2 * width);
}

/* herd: `width` threads wait in accept on one listener, and connections come one at a time. */
static void* keep_accepting(void* unused) {
  while (completed < operations) greet();
  return unused;
}

static void herd(void) {
  REQUIRE(listener = st_netfd_open_socket(bound_socket(SOCK_STREAM, &server)));
  for (long i = 0; i < width; ++i) start(keep_accepting, i);
  st_usleep(1000);
  start_timing();
  while (completed < operations) visit();
}

int main(int argc, char** argv) {
  const struct Workload workloads[] = {{"ring", ring},   {"timed", timed}, {"deadlines", deadlines},
                                       {"spawn", spawn}, {"burst", burst}, {"nap", nap},
                                       {"mutex", mutex}, {"queue", queue}, {"echo", echo},
                                       {"udp", udp},     {"crowd", crowd}, {"bulk", bulk},
                                       {"churn", churn}, {"herd", herd},   {NULL, NULL}};
  REQUIRE(st_init() == 0);
  return run_workload(argc, argv, workloads);
}
