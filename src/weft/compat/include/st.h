/** @file
 * The State Threads 1.9 interface, on Weft. docs/porting.md lists the differences.
 *
 * Unless it says otherwise, a function returns 0 or a handle, or else -1 or NULL with errno set.
 * Timeouts are in microseconds; one that expires gives ETIME. An interrupted wait gives EINTR. */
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
#define ST_UTIME_NO_TIMEOUT ((st_utime_t)-1LL)
#endif
#ifndef ST_UTIME_NO_WAIT
#define ST_UTIME_NO_WAIT 0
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
typedef unsigned long long st_utime_t;
typedef struct _st_thread* st_thread_t;
typedef struct _st_cond* st_cond_t;
typedef struct _st_mutex* st_mutex_t;
typedef struct _st_netfd* st_netfd_t;
typedef void (*st_switch_cb_t)(void);

/** @name Starting and stopping
 * @{ */
int st_init(void);     /**< Starts this OS thread's scheduler; see weft::start. */
void st_destroy(void); /**< Frees it. Does nothing unless the primordial thread calls it. */
/** SRS calls this for AddressSanitizer. It changes nothing: Weft finds that stack itself. */
void st_set_primordial_stack(void* top, void* bottom);
int st_getfdlimit(void);
int st_set_eventsys(int eventsys); /**< EBUSY the second time, or after st_init. */
int st_get_eventsys(void);         /**< ST_EVENTSYS_ALT, or -1 before one is chosen. */
const char* st_get_eventsys_name(void);
/** @} */

/** @name Threads
 * @{ */
/** A `stack_size` of 0 means 128 KiB. The new thread runs when the caller next blocks. */
st_thread_t st_thread_create(void* (*start)(void*), void* arg, int joinable, int stack_size);
st_thread_t st_thread_self(void);
void st_thread_exit(void* result);
int st_thread_join(st_thread_t thread, void** result);
void st_thread_interrupt(st_thread_t thread);
void st_thread_yield(void);
int st_randomize_stacks(int on); /**< Returns the last setting. Stacks are always staggered. */
st_switch_cb_t st_set_switch_in_cb(st_switch_cb_t callback);
st_switch_cb_t st_set_switch_out_cb(st_switch_cb_t callback);
int st_key_create(int* key, void (*destructor)(void*));
int st_key_getlimit(void);
int st_thread_setspecific(int key, void* value);
int st_thread_setspecific2(st_thread_t thread, int key, void* value);
void* st_thread_getspecific(int key);
/** @} */

/** @name Time
 * @{ */
int st_usleep(st_utime_t microseconds);
int st_sleep(int seconds); /**< A negative count sleeps until interrupted. */
st_utime_t st_utime(void);
st_utime_t st_utime_last_clock(void); /**< st_utime as of the idle thread's last turn. */
int st_set_utime_function(st_utime_t (*function)(void)); /**< EINVAL after st_init. */
time_t st_time(void);
int st_timecache_set(int on); /**< Returns the last setting. st_time is always current. */
/** @} */

/** @name Conditions and mutexes
 * @{ */
st_cond_t st_cond_new(void);
int st_cond_destroy(st_cond_t condition); /**< EBUSY until all its waiters have run again. */
int st_cond_wait(st_cond_t condition);
int st_cond_timedwait(st_cond_t condition, st_utime_t timeout);
int st_cond_signal(st_cond_t condition);
int st_cond_broadcast(st_cond_t condition);
st_mutex_t st_mutex_new(void);
int st_mutex_destroy(st_mutex_t mutex);
int st_mutex_lock(st_mutex_t mutex);
int st_mutex_trylock(st_mutex_t mutex);
int st_mutex_unlock(st_mutex_t mutex);
/** @} */

/** @name Descriptors
 * @{ */
/** Makes it non-blocking, unless it is a terminal or an inherited pipe. */
st_netfd_t st_netfd_open(int osfd);
st_netfd_t st_netfd_open_socket(int osfd);
st_netfd_t st_open(const char* path, int flags, mode_t mode);
void st_netfd_free(st_netfd_t fd); /**< Leaves the descriptor open. */
int st_netfd_close(st_netfd_t fd); /**< EBUSY while a thread waits for it. */
int st_netfd_fileno(st_netfd_t fd);
void st_netfd_setspecific(st_netfd_t fd, void* value, void (*destructor)(void*));
void* st_netfd_getspecific(st_netfd_t fd);
int st_netfd_serialize_accept(st_netfd_t fd); /**< Linux needs none, so this does nothing. */
int st_netfd_poll(st_netfd_t fd, int events, st_utime_t timeout);
int st_poll(struct pollfd* fds, int count, st_utime_t timeout); /**< 0 when the timeout expires. */
/** @} */

/** @name Transfers
 * The `_resid` calls move everything, and leave in their arguments what has not moved.
 * @{ */
st_netfd_t st_accept(st_netfd_t fd, struct sockaddr* peer, int* size, st_utime_t timeout);
int st_connect(st_netfd_t fd, const struct sockaddr* peer, int size, st_utime_t timeout);
ssize_t st_read(st_netfd_t fd, void* buffer, size_t size, st_utime_t timeout);
ssize_t st_read_fully(st_netfd_t fd, void* buffer, size_t size, st_utime_t timeout);
int st_read_resid(st_netfd_t fd, void* buffer, size_t* rest, st_utime_t timeout);
ssize_t st_readv(st_netfd_t fd, const struct iovec* buffers, int count, st_utime_t timeout);
int st_readv_resid(st_netfd_t fd, struct iovec** buffers, int* count, st_utime_t timeout);
ssize_t st_write(st_netfd_t fd, const void* bytes, size_t size, st_utime_t timeout);
int st_write_resid(st_netfd_t fd, const void* bytes, size_t* rest, st_utime_t timeout);
ssize_t st_writev(st_netfd_t fd, const struct iovec* buffers, int count, st_utime_t timeout);
int st_writev_resid(st_netfd_t fd, struct iovec** buffers, int* count, st_utime_t timeout);
int st_recvfrom(st_netfd_t fd, void* buffer, int size, struct sockaddr* sender, int* sender_size,
                st_utime_t timeout);
int st_sendto(st_netfd_t fd, const void* bytes, int size, const struct sockaddr* receiver,
              int receiver_size, st_utime_t timeout);
int st_recvmsg(st_netfd_t fd, struct msghdr* message, int flags, st_utime_t timeout);
int st_sendmsg(st_netfd_t fd, const struct msghdr* message, int flags, st_utime_t timeout);
/** @} */

/** @name Only in Weft
 * @{ */
int weft_set_name(st_thread_t thread, const char* name); /**< For traces, gdb and messages. */
void weft_mark(const char* text); /**< A note on the running thread's lane of the timeline. */
/** @} */
/* NOLINTEND(bugprone-reserved-identifier, modernize-*) */

#ifdef __cplusplus
}
#endif

#endif
