/** @file
 * The State Threads 1.9 interface, on Weft. docs/porting.md lists the differences.
 *
 * A function that fails returns -1 or NULL, and sets errno to one of the codes that it lists.
 * Timeouts are in microseconds; one that expires gives ETIME. An interrupted wait gives EINTR. Any
 * call that waits may also fail with ENOMEM. */
#ifndef WEFT_ST_H
#define WEFT_ST_H

/* Programs count on getting these from st.h. */
#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/types.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#define ST_VERSION "1.9"
#define ST_VERSION_MAJOR 1
#define ST_VERSION_MINOR 9
#define ST_SWITCH_CB

#ifndef ST_UTIME_NO_TIMEOUT
#define ST_UTIME_NO_TIMEOUT ((st_utime_t)-1LL) /**< A timeout that never expires. */
#endif
#ifndef ST_UTIME_NO_WAIT
#define ST_UTIME_NO_WAIT 0 /**< A timeout that has expired already. */
#endif

/* All are accepted, and epoll serves them all. */
#define ST_EVENTSYS_DEFAULT 0
#define ST_EVENTSYS_SELECT 1
#define ST_EVENTSYS_POLL 2
#define ST_EVENTSYS_ALT 3

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(bugprone-reserved-identifier, modernize-*): this is C, and programs use these tags */
typedef unsigned long long st_utime_t;  /**< Microseconds. */
typedef struct _st_thread* st_thread_t; /**< A thread. */
typedef struct _st_cond* st_cond_t;     /**< A condition. */
typedef struct _st_mutex* st_mutex_t;   /**< A mutex. */
typedef struct _st_netfd* st_netfd_t;   /**< A handle for a descriptor. */
typedef void (*st_switch_cb_t)(void);   /**< Called at a switch. */

/** @name Starting and stopping
 * @{ */
/** Starts this OS thread's scheduler, ignores SIGPIPE, and raises the limit on descriptors as far
 * as it may. It can be repeated.
 * @return 0, or -1: ENOMEM, or as epoll_create(2). */
int st_init(void);
/** Frees this OS thread's scheduler, and drops its other threads where they stand. It does
 * nothing unless the primordial thread calls it. */
void st_destroy(void);
/** Changes nothing. SRS calls it for AddressSanitizer, but Weft finds that stack itself. */
void st_set_primordial_stack(void* top, void* bottom);
/** How many descriptors the process may have open.
 * @return The limit now. */
int st_getfdlimit(void);
/** Accepts any ST_EVENTSYS_ value; epoll serves them all.
 * @return 0, or -1: EBUSY the second time or after st_init; EINVAL for another value. */
int st_set_eventsys(int eventsys);
/** Which event system is in use.
 * @return ST_EVENTSYS_ALT, or -1 before st_init or st_set_eventsys. */
int st_get_eventsys(void);
/** The name of the event system.
 * @return "epoll", or "" before st_init or st_set_eventsys. */
const char* st_get_eventsys_name(void);
/** @} */

/** @name Threads
 * @{ */
/** Makes a thread that calls `start(arg)`, at the back of the run queue. The caller goes on. A
 * `joinable` one stays until it is joined. A `stack_size` of 0 means 128 KiB.
 * @return The thread, or NULL: ENOMEM; EINVAL if `start` is null, or `stack_size` is negative. */
st_thread_t st_thread_create(void* (*start)(void*), void* arg, int joinable, int stack_size);
/** Who is running.
 * @return The calling thread. */
st_thread_t st_thread_self(void);
/** Ends the calling thread, with `result` for its joiner, and does not return. If `main` calls
 * it, the program exits with 0 after its last thread. */
void st_thread_exit(void* result);
/** Waits for a thread's end, and frees it. Its result goes to `*result`, unless that is null.
 * @return 0, or -1: EINTR; EDEADLK if it is the caller; EINVAL if it is not joinable or has a
 * joiner. */
int st_thread_join(st_thread_t thread, void** result);
/** Makes the thread's current or next wait fail with EINTR. The caller goes on. */
void st_thread_interrupt(st_thread_t thread);
/** Lets every runnable thread go first. */
void st_thread_yield(void);
/** Changes nothing: stacks are always staggered.
 * @return The setting before. */
int st_randomize_stacks(int on);
/** Sets a function that each thread calls as it goes on, or none if null. It must not block.
 * @return The one set before. */
st_switch_cb_t st_set_switch_in_cb(st_switch_cb_t callback);
/** Sets a function that each thread calls as it stops, or none if null. It must not block.
 * @return The one set before. */
st_switch_cb_t st_set_switch_out_cb(st_switch_cb_t callback);
/** Makes a key, under which each thread has a value of its own. `destructor`, if not null, gets
 * each value but null when its thread ends or replaces it.
 * @return 0, or -1: EAGAIN if every key is taken. */
int st_key_create(int* key, void (*destructor)(void*));
/** How many keys a program can make.
 * @return 16. */
int st_key_getlimit(void);
/** Sets the calling thread's value for a key.
 * @return 0, or -1: EINVAL if there is no such key; ENOMEM. */
int st_thread_setspecific(int key, void* value);
/** Sets any thread's value for a key.
 * @return 0, or -1: EINVAL if there is no such key; ENOMEM. */
int st_thread_setspecific2(st_thread_t thread, int key, void* value);
/** The calling thread's value for a key.
 * @return The value, or NULL if it is not set or there is no such key. */
void* st_thread_getspecific(int key);
/** @} */

/** @name Time
 * @{ */
/** Lets other threads run for at least this long. 0 lets the runnable ones go first, and
 * ST_UTIME_NO_TIMEOUT sleeps until interrupted.
 * @return 0, or -1: EINTR. */
int st_usleep(st_utime_t microseconds);
/** st_usleep in seconds. A negative count sleeps until interrupted.
 * @return 0, or -1: EINTR. */
int st_sleep(int seconds);
/** The time, which never steps back: it does not follow changes to the wall clock.
 * @return Microseconds since 1970, or with WEFT_CLOCK=virtual since the start. */
st_utime_t st_utime(void);
/** st_utime as of the idle thread's last turn. It reads no clock.
 * @return Microseconds, as st_utime counts them. */
st_utime_t st_utime_last_clock(void);
/** Has st_utime and st_utime_last_clock return what `function` does. Timers do not use it.
 * @return 0, or -1: EINVAL after st_init. */
int st_set_utime_function(st_utime_t (*function)(void));
/** The wall clock, as time(2) reads it.
 * @return Seconds since 1970. */
time_t st_time(void);
/** Changes nothing: st_time is always current.
 * @return The setting before. */
int st_timecache_set(int on);
/** @} */

/** @name Conditions and mutexes
 * @{ */
/** Makes a condition. It needs no mutex, since no thread runs between a test and a wait.
 * @return The condition, or NULL: ENOMEM. */
st_cond_t st_cond_new(void);
/** Frees a condition.
 * @return 0, or -1: EBUSY until all its waiters have run again. */
int st_cond_destroy(st_cond_t condition);
/** Waits for a signal or a broadcast.
 * @return 0, or -1: EINTR. */
int st_cond_wait(st_cond_t condition);
/** Waits for a signal or a broadcast, for `timeout` at most.
 * @return 0, or -1: ETIME, EINTR. */
int st_cond_timedwait(st_cond_t condition, st_utime_t timeout);
/** Wakes the longest waiter. With no waiter it does nothing, and is not remembered.
 * @return Always 0. */
int st_cond_signal(st_cond_t condition);
/** Wakes every waiter, longest first.
 * @return Always 0. */
int st_cond_broadcast(st_cond_t condition);
/** Makes a mutex, unlocked.
 * @return The mutex, or NULL: ENOMEM. */
st_mutex_t st_mutex_new(void);
/** Frees a mutex.
 * @return 0, or -1: EBUSY while a thread holds it or is inside st_mutex_lock. */
int st_mutex_destroy(st_mutex_t mutex);
/** Waits for a mutex, and takes it.
 * @return 0, or -1: EINTR; EDEADLK if the caller holds it already. */
int st_mutex_lock(st_mutex_t mutex);
/** Takes a mutex if it is free.
 * @return 0, or -1: EBUSY. */
int st_mutex_trylock(st_mutex_t mutex);
/** Hands a mutex to its longest waiter, or frees it. The caller goes on.
 * @return 0, or -1: EPERM unless the caller holds it. */
int st_mutex_unlock(st_mutex_t mutex);
/** @} */

/** @name Descriptors
 * @{ */
/** Makes a handle for an open descriptor. The descriptor becomes non-blocking, unless it is a
 * terminal or an inherited pipe.
 * @return The handle, or NULL: EBADF, ENOMEM. */
st_netfd_t st_netfd_open(int osfd);
/** The same as st_netfd_open.
 * @return The handle, or NULL: EBADF, ENOMEM. */
st_netfd_t st_netfd_open_socket(int osfd);
/** Opens a file, with O_NONBLOCK, and makes a handle for it.
 * @return The handle, or NULL: ENOMEM, or as open(2). */
st_netfd_t st_open(const char* path, int flags, mode_t mode);
/** Frees a handle, and leaves its descriptor open. Threads that wait for that get EBADF. */
void st_netfd_free(st_netfd_t fd);
/** Frees a handle, and closes its descriptor.
 * @return 0, or -1: EBUSY while a thread waits for it, and then it stays open; or as close(2). */
int st_netfd_close(st_netfd_t fd);
/** The descriptor of a handle.
 * @return Its number. */
int st_netfd_fileno(st_netfd_t fd);
/** Keeps a value with a handle. `destructor`, if not null, gets the value when it is replaced, or
 * when the handle is freed or closed. */
void st_netfd_setspecific(st_netfd_t fd, void* value, void (*destructor)(void*));
/** What st_netfd_setspecific kept with a handle.
 * @return The value, or NULL. */
void* st_netfd_getspecific(st_netfd_t fd);
/** Changes nothing: on Linux, processes can share a listener as it is.
 * @return Always 0. */
int st_netfd_serialize_accept(st_netfd_t fd);
/** Waits until poll(2) would report one of `events`, an error or a hang-up.
 * @return 0, or -1: ETIME, EINTR, EBADF. */
int st_netfd_poll(st_netfd_t fd, int events, st_utime_t timeout);
/** poll(2) that parks only the caller.
 * @return How many are ready, which is 0 after `timeout`; or -1: EINTR, or as poll(2). */
int st_poll(struct pollfd* fds, int count, st_utime_t timeout);
/** @} */

/** @name Transfers
 * A timeout measures silence: it starts again whenever bytes move.
 * @{ */
/** Waits for the next connection. `peer` and `size` get its address, unless they are null.
 * @return A handle for it, or NULL: ETIME, EINTR, ENOMEM, or as accept(2). */
st_netfd_t st_accept(st_netfd_t fd, struct sockaddr* peer, int* size, st_utime_t timeout);
/** Connects a socket, and waits until that is done.
 * @return 0, or -1: ETIME, EINTR, or as connect(2). */
int st_connect(st_netfd_t fd, const struct sockaddr* peer, int size, st_utime_t timeout);
/** Waits for bytes, and reads those that have come, up to `size`.
 * @return The count, which is 0 at the end of the file; or -1: ETIME, EINTR, or as read(2). */
ssize_t st_read(st_netfd_t fd, void* buffer, size_t size, st_utime_t timeout);
/** Reads `size` bytes. After a failure the count is lost; st_read_resid keeps it.
 * @return The count, short only at the end of the file; or -1: ETIME, EINTR, or as read(2). */
ssize_t st_read_fully(st_netfd_t fd, void* buffer, size_t size, st_utime_t timeout);
/** Reads `*rest` bytes, and leaves in `*rest` how many it has not read, even if it fails.
 * @return 0, also at the end of the file; or -1: ETIME, EINTR, or as read(2). */
int st_read_resid(st_netfd_t fd, void* buffer, size_t* rest, st_utime_t timeout);
/** st_read into several buffers.
 * @return The count, which is 0 at the end of the file; or -1: ETIME, EINTR, or as readv(2). */
ssize_t st_readv(st_netfd_t fd, const struct iovec* buffers, int count, st_utime_t timeout);
/** Fills several buffers. It changes `*buffers`, `*count` and the array to what is not yet
 * filled, even if it fails.
 * @return 0, also at the end of the file; or -1: ETIME, EINTR, or as readv(2). */
int st_readv_resid(st_netfd_t fd, struct iovec** buffers, int* count, st_utime_t timeout);
/** Writes all `size` bytes. After a failure the count is lost; st_write_resid keeps it.
 * @return `size`, or -1: ETIME, EINTR, or as write(2). */
ssize_t st_write(st_netfd_t fd, const void* bytes, size_t size, st_utime_t timeout);
/** Writes `*rest` bytes, and leaves in `*rest` how many it has not written, even if it fails.
 * @return 0, or -1: ETIME, EINTR, or as write(2). */
int st_write_resid(st_netfd_t fd, const void* bytes, size_t* rest, st_utime_t timeout);
/** Writes all of several buffers.
 * @return The total size, or -1: ETIME, EINTR, ENOMEM, or as writev(2). */
ssize_t st_writev(st_netfd_t fd, const struct iovec* buffers, int count, st_utime_t timeout);
/** Writes all of several buffers. It changes `*buffers`, `*count` and the array to what is not
 * yet written, even if it fails.
 * @return 0, or -1: ETIME, EINTR, or as writev(2). */
int st_writev_resid(st_netfd_t fd, struct iovec** buffers, int* count, st_utime_t timeout);
/** Waits for a datagram. `sender` and `sender_size` get its address, unless they are null.
 * @return The count of bytes, or -1: ETIME, EINTR, or as recvfrom(2). */
int st_recvfrom(st_netfd_t fd, void* buffer, int size, struct sockaddr* sender, int* sender_size,
                st_utime_t timeout);
/** Waits for room, and sends a datagram.
 * @return The count of bytes, or -1: ETIME, EINTR, or as sendto(2). */
int st_sendto(st_netfd_t fd, const void* bytes, int size, const struct sockaddr* receiver,
              int receiver_size, st_utime_t timeout);
/** recvmsg(2) that parks only the caller.
 * @return The count of bytes, or -1: ETIME, EINTR, or as recvmsg(2). */
int st_recvmsg(st_netfd_t fd, struct msghdr* message, int flags, st_utime_t timeout);
/** sendmsg(2) that parks only the caller. On a stream it may send only a part.
 * @return The count of bytes, or -1: ETIME, EINTR, or as sendmsg(2). */
int st_sendmsg(st_netfd_t fd, const struct msghdr* message, int flags, st_utime_t timeout);
/** @} */

/** @name Only in Weft
 * @{ */
/** Names a thread for traces, gdb and messages, with a copy of `name`.
 * @return 0, or -1: ENOMEM. */
int weft_set_name(st_thread_t thread, const char* name);
/** Names a mutex likewise.
 * @return 0, or -1: ENOMEM. */
int weft_name_mutex(st_mutex_t mutex, const char* name);
/** Names a condition likewise.
 * @return 0, or -1: ENOMEM. */
int weft_name_cond(st_cond_t condition, const char* name);
/** Puts a note on the running thread's lane of the timeline. */
void weft_mark(const char* text);
/** @} */
/* NOLINTEND(bugprone-reserved-identifier, modernize-*) */

#ifdef __cplusplus
}
#endif

#endif
