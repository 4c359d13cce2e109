/* Runs seeded random programs over st.h, and prints every call's result as it happens. All threads
 * draw from one generator, so the smallest difference in order changes everything after it.
 * No timer ever expires: a run does not depend on how fast it goes. */
#include <st.h>
#include <stdio.h>
#include <stdlib.h>

enum { most_threads = 24, objects = 3 };
static const st_utime_t an_hour = 3600000000ULL;

static struct worker {
  st_thread_t handle; /* null once it must not be used */
  int joinable;
  int holds[objects];
} workers[most_threads];
static int created, alive, key;
static long calls;
static st_cond_t conditions[objects];
static st_mutex_t mutexes[objects];
static unsigned long long random_state;

static int below(int limit) {
  random_state = random_state * 6364136223846793005ULL + 1442695040888963407ULL;
  return (int)((random_state >> 33) % limit);
}

static int number_of(const struct worker* worker) { return worker ? (int)(worker - workers) : -1; }

static int note(const struct worker* self, const char* call, int target, int result) {
  printf("%d %s %d: %d\n", number_of(self), call, target, result == 0 ? 0 : errno);
  ++calls;
  return result;
}

static void destroy_value(void* worker) { note(NULL, "destructor", number_of(worker), 0); }
static void* do_nothing(void* argument) { return argument; }
static void* work(void* argument);

static void create(const struct worker* self) {
  if (created == most_threads) return;
  struct worker* child = &workers[created++];
  *child = (struct worker){.joinable = below(4) != 0};
  child->handle = st_thread_create(work, child, child->joinable, 0);
  ++alive;
  note(self, "create", number_of(child), child->handle ? 0 : -1);
}

static void join(const struct worker* self, struct worker* other) {
  void* result = NULL;
  if (!other->handle) return;
  if (note(self, "join", number_of(other), st_thread_join(other->handle, &result)) != 0) return;
  other->handle = NULL;
  note(self, "result", number_of(result), 0);
}

static void interrupt(const struct worker* self, const struct worker* other) {
  if (!other->handle) return;
  st_thread_interrupt(other->handle);
  note(self, "interrupt", number_of(other), 0);
}

static void act(struct worker* self) {
  const int i = below(objects);
  struct worker* other = &workers[below(created)];
  switch (below(16)) {
    case 0: note(self, "wait", i, st_cond_wait(conditions[i])); break;
    case 1: note(self, "timedwait", i, st_cond_timedwait(conditions[i], an_hour)); break;
    case 2: note(self, "signal", i, st_cond_signal(conditions[i])); break;
    case 3: note(self, "broadcast", i, st_cond_broadcast(conditions[i])); break;
    case 4:
    case 5: self->holds[i] |= note(self, "lock", i, st_mutex_lock(mutexes[i])) == 0; break;
    case 6: self->holds[i] |= note(self, "trylock", i, st_mutex_trylock(mutexes[i])) == 0; break;
    case 7:
    case 8: self->holds[i] &= note(self, "unlock", i, st_mutex_unlock(mutexes[i])) != 0; break;
    case 9: join(self, other); break;
    case 10: interrupt(self, other); break;
    case 11: create(self); break;
    case 12: note(self, "sleep", 0, st_usleep(below(2) ? an_hour : ST_UTIME_NO_TIMEOUT)); break;
    case 13: note(self, "set", number_of(other), st_thread_setspecific(key, other)); break;
    case 14:
      if (!note(self, "cond_destroy", i, st_cond_destroy(conditions[i]))) {
        conditions[i] = st_cond_new();
      }
      break;
    default:
      if (!note(self, "mutex_destroy", i, st_mutex_destroy(mutexes[i])))
        mutexes[i] = st_mutex_new();
  }
}

static void* work(void* argument) {
  struct worker* self = argument;
  for (int steps = below(40); steps > 0; --steps) act(self);
  for (int i = 0; i < objects; ++i) {
    if (self->holds[i]) note(self, "unlock", i, st_mutex_unlock(mutexes[i]));
  }
  --alive;
  if (!self->joinable) self->handle = NULL;
  if (below(2)) st_thread_exit(self);
  return self;
}

static void run(int seed) {
  printf("seed %d\n", seed);
  random_state = seed;
  created = 0;
  for (int count = 2 + below(8); count > 0; --count) create(NULL);
  while (alive > 0) {
    const long before = calls;
    st_thread_join(st_thread_create(do_nothing, NULL, 1, 0), NULL); /* 1.9 has no yield */
    if (calls == before) interrupt(NULL, &workers[below(created)]); /* they are all stuck */
  }
  for (int i = 0; i < created; ++i) join(NULL, &workers[i]);
}

int main(int count, char** arguments) {
  if (count != 2 || st_init() != 0 || st_key_create(&key, destroy_value) != 0) return 2;
  for (int i = 0; i < objects; ++i) {
    conditions[i] = st_cond_new();
    mutexes[i] = st_mutex_new();
  }
  for (int seed = 1; seed <= atoi(arguments[1]); ++seed) run(seed);
  return 0;
}
