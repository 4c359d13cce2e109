// With no argument, this lists its checks. With a number it runs that one, and the grader has
// `weft explore` do so under many schedules. One with "waits" in its name must deadlock.
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../sync.h"

static struct {
  const char* name;
  void (*run)(void);
} checks[16];
static int check_count;

#define JOIN(name, number) name##number
#define CHECK_AT(number, text)                                                         \
  static void JOIN(check_, number)(void);                                              \
  __attribute__((constructor(200 + (number)))) static void JOIN(list_, number)(void) { \
    checks[check_count].name = text;                                                   \
    checks[check_count++].run = JOIN(check_, number);                                  \
  }                                                                                    \
  static void JOIN(check_, number)(void)
#define CHECK(text) CHECK_AT(__COUNTER__, text)

// The checks' own records are no part of a story, and no place for a switch.
#define UNSEEN __attribute__((no_sanitize("thread"), noinline))

UNSEEN static void expect(int condition, const char* diagnosis) {
  if (condition) return;
  fprintf(stderr, "diagnosis %s\n", diagnosis);
  abort();
}

UNSEEN static void expect_item(int got, int oldest) {
  char text[80];
  snprintf(text, sizeof text, "buffer_get returns %d, but the oldest item is %d", got, oldest);
  expect(got == oldest, text);
}

static struct buffer* buffer;
static struct barrier* barrier;
static int times_taken[16], last_taken[4][2], arrivals;

static void run_together(int count, void* (*const* bodies)(void*)) {
  pthread_t threads[4];
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  for (intptr_t i = 0; i < count; ++i) pthread_create(&threads[i], NULL, bodies[i], (void*)i);
  for (int i = 0; i < count; ++i) pthread_join(threads[i], NULL);
}

CHECK("items come out in the order in which they went in") {
  struct buffer* other = buffer_new(1);
  buffer = buffer_new(3);
  buffer_put(other, -1);
  buffer_put(buffer, 10);
  for (int item = 11; item < 20; item += 2) {
    buffer_put(buffer, item);
    buffer_put(buffer, item + 1);
    expect_item(buffer_get(buffer), item - 1);
    expect_item(buffer_get(buffer), item);
  }
  expect(buffer_get(other) == -1, "using one buffer changes what another gives back");
}

CHECK("an item may be any int") {
  const int items[] = {0, -1, INT32_MAX, INT32_MIN};
  buffer = buffer_new(1);
  for (int i = 0; i < 4; ++i) {
    buffer_put(buffer, items[i]);
    expect(buffer_get(buffer) == items[i],
           "0, -1 or a very large item does not come out as it went in");
  }
}

CHECK("buffer_get waits while the buffer is empty") { buffer_get(buffer_new(2)); }

UNSEEN static int is_blank(const char* bytes, int size) {
  return !*bytes && !memcmp(bytes, bytes + 1, size - 1);
}

CHECK("a buffer holds as many items as its capacity") {
  enum { capacity = 2000 };
  buffer = buffer_new(capacity);
  char* next_block = calloc(1, capacity);
  for (int item = 1; item <= capacity; ++item) {
    buffer_put(buffer, item);
    expect(is_blank(next_block, capacity), "buffer_put writes past the end of the buffer's memory");
  }
  for (int item = 1; item <= capacity; ++item) expect_item(buffer_get(buffer), item);
  free(next_block);
}

CHECK("buffer_put waits while the buffer is full") {
  buffer = buffer_new(2);
  for (int item = 0; item < 3; ++item) buffer_put(buffer, item);
}

CHECK("buffer_put waits at its own buffer's capacity, whatever another's is") {
  buffer = buffer_new(1);
  buffer_new(5);
  for (int item = 0; item < 2; ++item) buffer_put(buffer, item);
}

// Producer 0 puts 1 and 2, and producer 1 puts 9 and 10.
static void* producer(void* index) {
  for (int n = 1; n <= 2; ++n) buffer_put(buffer, 8 * (int)(intptr_t)index + n);
  return NULL;
}

UNSEEN static void note_taken(intptr_t taker, int item) {
  expect(item > 0 && item <= 10 && (item - 1) % 8 < 2,
         "buffer_get returns an item that nobody put");
  expect(++times_taken[item] == 1, "buffer_get returns the same item twice");
  expect(last_taken[taker][item / 8] < item, "one producer's items come out in the wrong order");
  last_taken[taker][item / 8] = item;
}

static void* consumer(void* index) {
  for (int n = 0; n < 2; ++n) note_taken((intptr_t)index, buffer_get(buffer));
  return NULL;
}

static void pass_items(int capacity) {
  buffer = buffer_new(capacity);
  run_together(4, (void* (*const[])(void*)){producer, producer, consumer, consumer});
}

CHECK("two producers and two consumers share one slot") { pass_items(1); }

CHECK("two producers and two consumers share three slots") { pass_items(3); }

static void* taker(void* index) { return note_taken((intptr_t)index, buffer_get(buffer)), NULL; }

static void* giver(void* index) { return buffer_put(buffer, (int)(intptr_t)index), NULL; }

static void* emptier(void* unused) {
  sleep(1);
  for (int n = 0; n < 2; ++n) buffer_get(buffer);
  return unused;
}

CHECK("every waiter is served") {
  buffer = buffer_new(2);
  run_together(3, (void* (*const[])(void*)){producer, taker, taker});
  producer(NULL);
  run_together(3, (void* (*const[])(void*)){emptier, giver, giver});
}

static struct buffer* pair_of_buffers[2];

static void* take_from_own(void* index) {
  return buffer_get(pair_of_buffers[(intptr_t)index]), NULL;
}

static void* give_to_both(void* unused) {
  for (int n = 1; n >= 0; --n) buffer_put(pair_of_buffers[n], n);
  return unused;
}

CHECK("each buffer wakes its own waiters, and not another buffer's") {
  for (int n = 0; n < 2; ++n) pair_of_buffers[n] = buffer_new(1);
  run_together(3, (void* (*const[])(void*)){take_from_own, take_from_own, give_to_both});
}

CHECK("barrier_wait waits until all have come") { barrier_wait(barrier_new(2)); }

UNSEEN static int arrive(int more) { return arrivals += more; }

static void* meet(void* rounds) {
  for (int round = 1; round <= (intptr_t)rounds; ++round) {
    arrive(1);
    barrier_wait(barrier);
    expect(arrive(0) >= 3 * round, "a thread leaves the barrier before all three have come");
  }
  return NULL;
}

static void* once(void* unused) { return meet((void*)1), unused; }

static void* thrice(void* unused) { return meet((void*)3), unused; }

CHECK("three threads meet at a barrier") {
  barrier_wait(barrier_new(1));
  barrier = barrier_new(3);
  run_together(3, (void* (*const[])(void*)){once, once, once});
}

CHECK("they meet at it again and again") {
  barrier = barrier_new(3);
  run_together(3, (void* (*const[])(void*)){thrice, thrice, thrice});
}

CHECK("each barrier has its own number of threads, which may be one") {
  barrier = barrier_new(3);
  struct barrier* alone = barrier_new(1);
  for (int round = 0; round < 2; ++round) barrier_wait(alone);
  run_together(3, (void* (*const[])(void*)){once, once, once});
}

static struct barrier* pair_of_barriers[2];

UNSEEN static int arrive_at(intptr_t which, int more) {
  static int arrived[2];
  return arrived[which] += more;
}

static void* meet_partner(void* index) {
  const intptr_t which = (intptr_t)index % 2;
  arrive_at(which, 1);
  barrier_wait(pair_of_barriers[which]);
  expect(arrive_at(which, 0) == 2, "a thread that comes to one barrier opens another");
  return NULL;
}

CHECK("two barriers can have waiters at once") {
  for (int n = 0; n < 2; ++n) pair_of_barriers[n] = barrier_new(2);
  run_together(4,
               (void* (*const[])(void*)){meet_partner, meet_partner, meet_partner, meet_partner});
}

int main(int argc, char** argv) {
  for (int i = 0; i < check_count; ++i) {
    if (argc == 1) printf("check public %s\n", checks[i].name);
    if (argc > 1 && atoi(argv[1]) == i) checks[i].run();
  }
  return 0;
}
