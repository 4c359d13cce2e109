// A whole threads kernel in one file: an answer to the project. Write your own first.
//
// One thread runs. Each of the others is in the run queue, or parked, or has ended. Every kind of
// waiting is `park`, and every end to a wait is `wake`. Nothing runs between two switches but the
// running thread, so there are no locks. Lines that say `trace` only draw the timeline.
//
// Weft differs where speed is worth more code: it keeps stacks in a pool, sleepers in a heap, and
// descriptors edge-triggered.
#include <fcntl.h>
#include <kernel_trace.h>
#include <limits.h>
#include <signal.h>
#include <st.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/mman.h>

// NOLINTBEGIN(bugprone-reserved-identifier): st.h fixes the names of the four structs

#define NEVER ST_UTIME_NO_TIMEOUT

static int fail(int code) {
  errno = code;
  return -1;
}

// ---- Queues ----

typedef struct _st_thread Thread;

// A queue is a ring of links, one of which is its head and has no thread. A link that is in no
// queue is a ring of one, so taking it out again does no harm.
typedef struct Link {
  struct Link *next, *previous;
  Thread* thread;
} Link;

static void init_link(Link* link, Thread* thread) { *link = (Link){link, link, thread}; }
static Thread* first(const Link* queue) { return queue->next->thread; }

static void insert_after(Link* place, Link* link) {
  link->previous = place;
  link->next = place->next;
  place->next->previous = link;
  place->next = link;
}

static void push_back(Link* queue, Link* link) { insert_after(queue->previous, link); }

static void take_out(Link* link) {
  link->previous->next = link->next;
  link->next->previous = link->previous;
  init_link(link, link->thread);
}

// ---- Threads and the scheduler (milestones 1 and 2) ----

struct _st_thread {
  void* saved_sp;
  Link in_queue;  // the run queue, or the queue of what it waits for
  Link in_sleep_queue;
  st_utime_t deadline;
  enum TraceCause woken_by;
  uint32_t wanted_events;

  void* (*start)(void*);
  void* argument;
  void* result;
  bool joinable, ended;
  Thread* joiner;
  char* mapping;  // the guard, the stack, and this record; NULL for main
  size_t mapping_size;
};

enum { default_stack_size = 128 * 1024, switches_per_idle_turn = 64 };

static Thread primordial;
static Thread *current, *idle;
static Thread* to_free;  // ended, but stood on its stack until the last switch
static Link run_queue, sleep_queue;
static int living_threads;  // the idle thread is not counted
static int switches_since_idle;

void weft_switch(void** from, void** to);

static void free_thread(Thread* thread) {
  if (thread->mapping) munmap(thread->mapping, thread->mapping_size);
}

// What a thread does first whenever it gets the processor, even the first time.
static void after_switch(void) {
  if (to_free) free_thread(to_free);
  to_free = NULL;
}

// Runs the next thread. The caller has put itself wherever it is to be found again.
static void schedule(void) {
  Thread* self = current;
  Thread* next = first(&run_queue);
  // Threads that are always busy must not keep the idle thread from timers and descriptors.
  if (!next || ++switches_since_idle > switches_per_idle_turn) next = idle;
  take_out(&next->in_queue);
  if (next == self) return;

  const int own_errno = errno;  // there is one errno, so each thread keeps a copy on its stack
  trace_switch(next);
  current = next;
  weft_switch(&self->saved_sp, &next->saved_sp);
  after_switch();
  errno = own_errno;
}

static void thread_main(void) {
  after_switch();
  st_thread_exit(current->start(current->argument));
}

// Forges what weft_switch would have left below `top`: the float mode in the lowest slot, and the
// return address in the highest. The registers between may hold anything.
static void* first_frame(char* top) {
  uintptr_t* slots = (uintptr_t*)(top - (uintptr_t)top % 16);
#if defined(__x86_64__)
  *--slots = 0;  // where a call to thread_main would have pushed its return address
  slots -= 8;
  slots[7] = (uintptr_t)thread_main;
  __asm__ volatile("stmxcsr (%0); fnstcw 4(%0)" : : "r"(slots) : "memory");
#else
  slots -= 22;
  slots[21] = (uintptr_t)thread_main;
  __asm__ volatile("mrs %0, fpcr" : "=r"(slots[0]));
#endif
  return slots;
}

static void init_links(Thread* thread) {
  init_link(&thread->in_queue, thread);
  init_link(&thread->in_sleep_queue, thread);
}

// One mapping holds, from low to high: a guard page, the stack, and the thread's record.
static Thread* make_thread(void* (*start)(void*), void* argument, size_t stack_size) {
  const size_t page = sysconf(_SC_PAGESIZE);
  const size_t size = page + (stack_size + sizeof(Thread) + page - 1) / page * page;
  char* mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return NULL;
  if (mprotect(mapping, page, PROT_NONE) != 0) {
    munmap(mapping, size);
    return NULL;
  }
  Thread* thread = (Thread*)(mapping + size) - 1;
  *thread = (Thread){.start = start, .argument = argument};
  thread->mapping = mapping;
  thread->mapping_size = size;
  thread->saved_sp = first_frame((char*)thread);
  init_links(thread);
  return thread;
}

st_thread_t st_thread_create(void* (*start)(void*), void* arg, int joinable, int stack_size) {
  Thread* thread = make_thread(start, arg, stack_size ? stack_size : default_stack_size);
  if (!thread) return NULL;
  thread->joinable = joinable;
  ++living_threads;
  trace_create(thread, &thread->saved_sp);
  push_back(&run_queue, &thread->in_queue);
  return thread;
}

st_thread_t st_thread_self(void) { return current; }

void st_thread_yield(void) {
  push_back(&run_queue, &current->in_queue);
  schedule();
}

// Takes a parked thread out of every queue in which it waits. So the first wake wins: nobody can
// find the thread to wake it again.
static void wake(Thread* thread, enum TraceCause cause) {
  trace_wake(thread, cause);
  take_out(&thread->in_queue);
  take_out(&thread->in_sleep_queue);
  thread->woken_by = cause;
  push_back(&run_queue, &thread->in_queue);
}

void st_thread_exit(void* result) {
  current->result = result;
  current->ended = true;
  if (current->joiner) wake(current->joiner, TRACE_BY_THREAD);
  trace_exit(current->joinable);
  if (--living_threads == 0) exit(0);
  if (!current->joinable) to_free = current;
  schedule();  // for ever: it is in no queue
}

// ---- Sleep (milestone 3) ----

st_utime_t st_utime(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000ULL + time.tv_nsec / 1000;
}

// The sleep queue is sorted. A new deadline is usually the latest, so look from the back.
static void set_timer(st_utime_t timeout) {
  const st_utime_t now = st_utime() + 1;  // rounded up, so that no sleep is short
  if (timeout >= NEVER - now) return;
  current->deadline = now + timeout;
  Link* place = sleep_queue.previous;
  while (place->thread && place->thread->deadline > current->deadline) place = place->previous;
  insert_after(place, &current->in_sleep_queue);
}

// Waits, in `queue` if there is one. Returns 0 if woken, and fails with ETIME after `timeout`.
static int park(Link* queue, st_utime_t timeout) {
  if (queue) push_back(queue, &current->in_queue);
  if (timeout != NEVER) set_timer(timeout);
  schedule();
  return current->woken_by == TRACE_BY_TIMER ? fail(ETIME) : 0;
}

int st_usleep(st_utime_t microseconds) {
  trace_park(TRACE_SLEEP, 0, microseconds);
  park(NULL, microseconds);
  return 0;
}

static void wake_sleepers(void) {
  const st_utime_t now = st_utime();
  while (first(&sleep_queue) && first(&sleep_queue)->deadline <= now) {
    wake(first(&sleep_queue), TRACE_BY_TIMER);
  }
}

// ---- Conditions, mutexes and join (milestone 4) ----

struct _st_cond {
  Link waiters;
};

st_cond_t st_cond_new(void) {
  st_cond_t condition = malloc(sizeof *condition);
  if (condition) init_link(&condition->waiters, NULL);
  return condition;
}

int st_cond_destroy(st_cond_t condition) {
  if (first(&condition->waiters)) return fail(EBUSY);
  free(condition);
  return 0;
}

int st_cond_timedwait(st_cond_t condition, st_utime_t timeout) {
  trace_park(TRACE_CONDITION, (intptr_t)condition, timeout);
  return park(&condition->waiters, timeout);
}

int st_cond_wait(st_cond_t condition) { return st_cond_timedwait(condition, NEVER); }

int st_cond_signal(st_cond_t condition) {
  if (first(&condition->waiters)) wake(first(&condition->waiters), TRACE_BY_THREAD);
  return 0;
}

int st_cond_broadcast(st_cond_t condition) {
  while (first(&condition->waiters)) st_cond_signal(condition);
  return 0;
}

struct _st_mutex {
  Thread* owner;
  Link waiters;
};

st_mutex_t st_mutex_new(void) {
  st_mutex_t mutex = calloc(1, sizeof *mutex);
  if (mutex) init_link(&mutex->waiters, NULL);
  return mutex;
}

int st_mutex_destroy(st_mutex_t mutex) {
  if (mutex->owner) return fail(EBUSY);
  free(mutex);
  return 0;
}

int st_mutex_lock(st_mutex_t mutex) {
  if (mutex->owner == current) return fail(EDEADLK);
  if (!mutex->owner) {
    mutex->owner = current;
    return 0;
  }
  trace_park(TRACE_MUTEX, (intptr_t)mutex, NEVER);
  return park(&mutex->waiters, NEVER);  // it wakes as the owner
}

// Hands the mutex over. If it were only freed, this thread could take it again first.
int st_mutex_unlock(st_mutex_t mutex) {
  if (mutex->owner != current) return fail(EPERM);
  mutex->owner = first(&mutex->waiters);
  if (mutex->owner) wake(mutex->owner, TRACE_BY_THREAD);
  return 0;
}

int st_thread_join(st_thread_t thread, void** result) {
  if (!thread->joinable) return fail(EINVAL);
  if (thread == current) return fail(EDEADLK);
  if (thread->joiner) return fail(EINVAL);
  if (!thread->ended) {
    thread->joiner = current;
    trace_park(TRACE_JOIN, (intptr_t)thread, NEVER);
    park(NULL, NEVER);
  }
  if (result) *result = thread->result;
  trace_reap(thread);
  free_thread(thread);
  return 0;
}

// ---- Descriptors (milestone 5) ----

struct _st_netfd {
  int number;
  Link waiters;
};

static int epoll;
static int descriptor_waiters;

// Asks epoll for one report, of anything that a waiter wants. After that report epoll is silent
// until asked again, so a ready descriptor that nobody waits for cannot make the idle thread spin.
static int arm(st_netfd_t fd, int operation, uint32_t events) {
  for (Link* link = fd->waiters.next; link->thread; link = link->next) {
    events |= link->thread->wanted_events;
  }
  struct epoll_event event = {.events = events | EPOLLONESHOT, .data.ptr = fd};
  return epoll_ctl(epoll, operation, fd->number, &event);
}

st_netfd_t st_netfd_open(int osfd) {
  if (fcntl(osfd, F_SETFL, fcntl(osfd, F_GETFL) | O_NONBLOCK) != 0) return NULL;
  st_netfd_t fd = malloc(sizeof *fd);
  if (!fd) return NULL;
  fd->number = osfd;
  init_link(&fd->waiters, NULL);
  if (arm(fd, EPOLL_CTL_ADD, 0) == 0) return fd;
  free(fd);
  return NULL;
}

int st_netfd_fileno(st_netfd_t fd) { return fd->number; }

int st_netfd_close(st_netfd_t fd) {
  if (first(&fd->waiters)) return fail(EBUSY);
  const int number = fd->number;
  epoll_ctl(epoll, EPOLL_CTL_DEL, number, NULL);  // close would not, if there is a duplicate
  free(fd);
  return close(number);
}

// POLLIN and POLLOUT are the same numbers as EPOLLIN and EPOLLOUT.
int st_netfd_poll(st_netfd_t fd, int events, st_utime_t timeout) {
  current->wanted_events = events;
  if (arm(fd, EPOLL_CTL_MOD, events) != 0) return -1;
  trace_park(events & POLLIN ? TRACE_READ : TRACE_WRITE, fd->number, timeout);
  ++descriptor_waiters;
  const int result = park(&fd->waiters, timeout);
  --descriptor_waiters;
  return result;
}

static void wake_waiters(st_netfd_t fd, uint32_t events) {
  if (events & (EPOLLHUP | EPOLLERR)) events |= EPOLLIN | EPOLLOUT;  // nothing else will ever come
  for (Link* link = fd->waiters.next; link->thread;) {
    Thread* thread = link->thread;
    link = link->next;  // before wake moves the link to another queue
    if (thread->wanted_events & events) wake(thread, TRACE_BY_DESCRIPTOR);
  }
  if (first(&fd->waiters)) arm(fd, EPOLL_CTL_MOD, 0);
}

// ---- The idle thread (milestones 3 and 5) ----

// How long nobody will need the processor, unless a descriptor becomes ready.
static st_utime_t time_to_spare(void) {
  if (first(&run_queue)) return 0;
  if (!first(&sleep_queue)) return NEVER;
  const st_utime_t now = st_utime(), deadline = first(&sleep_queue)->deadline;
  return deadline > now ? deadline - now : 0;
}

// Rounds up. Rounded down, the last part of a millisecond would be spent spinning.
static int to_milliseconds(st_utime_t timeout) {
  if (timeout == NEVER) return -1;
  return timeout / 1000 >= INT_MAX ? INT_MAX : (int)((timeout + 999) / 1000);
}

// The only place where the kernel blocks. A signal may end the wait early, with a count of -1.
static void wait_in_linux(st_utime_t timeout) {
  struct epoll_event ready[64];
  trace_idle_begin(timeout);
  const int count = epoll_wait(epoll, ready, 64, to_milliseconds(timeout));
  trace_idle_end(count);
  for (int i = 0; i < count; ++i) wake_waiters(ready[i].data.ptr, ready[i].events);
}

static void* idle_main(void* unused) {
  for (;;) {
    const st_utime_t timeout = time_to_spare();
    if (timeout == NEVER && descriptor_waiters == 0) {
      fprintf(stderr, "deadlock: %d threads wait, and nothing can wake them\n", living_threads);
      abort();
    }
    wait_in_linux(timeout);
    wake_sleepers();
    switches_since_idle = 0;
    schedule();
  }
  return unused;
}

int st_init(void) {
  if (current) return 0;
  signal(SIGPIPE, SIG_IGN);  // a write to a closed connection should fail, not kill us
  init_link(&run_queue, NULL);
  init_link(&sleep_queue, NULL);
  epoll = epoll_create1(EPOLL_CLOEXEC);
  idle = make_thread(idle_main, NULL, default_stack_size);
  if (epoll < 0 || !idle) return -1;

  // main has a stack already, and its first switch fills in saved_sp.
  init_links(&primordial);
  trace_create(&primordial, &primordial.saved_sp);
  current = &primordial;
  living_threads = 1;
  return 0;
}

// ---- Calls that look blocking (milestone 6) ----

// For after a system call has failed. If it only said "not now", waits until that may have changed.
static bool should_retry(st_netfd_t fd, int events, st_utime_t timeout) {
  return errno == EAGAIN && st_netfd_poll(fd, events, timeout) == 0;
}

ssize_t st_read(st_netfd_t fd, void* buffer, size_t size, st_utime_t timeout) {
  for (;;) {
    const ssize_t count = read(fd->number, buffer, size);
    if (count >= 0 || !should_retry(fd, POLLIN, timeout)) return count;
  }
}

ssize_t st_write(st_netfd_t fd, const void* bytes, size_t size, st_utime_t timeout) {
  size_t sent = 0;
  while (sent < size) {
    const ssize_t count = write(fd->number, (const char*)bytes + sent, size - sent);
    if (count >= 0) {
      sent += count;
    } else if (!should_retry(fd, POLLOUT, timeout)) {
      return -1;
    }
  }
  return (ssize_t)sent;
}

st_netfd_t st_accept(st_netfd_t fd, struct sockaddr* peer, int* size, st_utime_t timeout) {
  int number = -1;
  while ((number = accept(fd->number, peer, (socklen_t*)size)) < 0) {
    if (!should_retry(fd, POLLIN, timeout)) return NULL;
  }
  st_netfd_t connection = st_netfd_open(number);
  if (!connection) close(number);
  return connection;
}

// connect is not tried again. It goes on by itself, and the socket is writable once it is over.
int st_connect(st_netfd_t fd, const struct sockaddr* peer, int size, st_utime_t timeout) {
  if (connect(fd->number, peer, size) == 0) return 0;
  if (errno != EINPROGRESS || st_netfd_poll(fd, POLLOUT, timeout) != 0) return -1;
  int error = 0;
  socklen_t error_size = sizeof error;
  if (getsockopt(fd->number, SOL_SOCKET, SO_ERROR, &error, &error_size) != 0) return -1;
  return error ? fail(error) : 0;
}

// NOLINTEND(bugprone-reserved-identifier)
