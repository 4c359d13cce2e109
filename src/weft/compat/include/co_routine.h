/** @file
 * The libco interface, on Weft. docs/porting.md lists the differences. No call has to come first.
 *
 * A function that returns nothing cannot report a mistake, such as resuming a coroutine that has
 * finished. It prints what was wrong with which coroutine, and aborts. */
#ifndef WEFT_CO_ROUTINE_H
#define WEFT_CO_ROUTINE_H

// Programs count on getting these from co_routine.h.
#include <poll.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/socket.h>

// NOLINTBEGIN(modernize-*): programs as old as C++98 include this
struct stCoRoutine_t;
struct stShareStack_t;
struct stCoEpoll_t;
struct stCoCond_t;
typedef void* (*pfn_co_routine_t)(void*);
typedef int (*pfn_co_eventloop_t)(void*);

/** Where a new coroutine's frames go. */
struct stCoRoutineAttr_t {
  /** A private stack of 128 KiB. */
  stCoRoutineAttr_t() : stack_size(128 * 1024), share_stack(NULL) {}
  int stack_size;              /**< Of a private stack; 0 or less means 128 KiB. */
  stShareStack_t* share_stack; /**< If not null, it takes turns on one of these instead. */
};

/** @name Coroutines
 * @{ */
/** Makes a suspended coroutine that will call `routine(argument)`. `attributes` may be null.
 * @return 0, or -1 with errno set: ENOMEM; EINVAL if `coroutine` or `routine` is null. */
int co_create(stCoRoutine_t** coroutine, const stCoRoutineAttr_t* attributes,
              pfn_co_routine_t routine, void* argument);
/** Runs a coroutine until it yields, blocks or ends. Aborts unless it is suspended. */
void co_resume(stCoRoutine_t* coroutine);
/** Stops the calling coroutine until it is resumed. Aborts if the caller is no coroutine. */
void co_yield_ct();
#if __cplusplus < 202002L && !defined(__cpp_impl_coroutine)  // after that, it is a keyword
// clang-format off
/** The same as co_yield_ct. C++20 made this name a keyword. */
inline void co_yield(stCoRoutine_t*) { co_yield_ct(); }
// clang-format on
#endif
/** Frees a coroutine wherever it has stopped, with no unwinding. Aborts if it is running. */
void co_release(stCoRoutine_t* coroutine);
/** Has a coroutine start afresh when next resumed, with no unwinding. Aborts if it is running. */
void co_reset(stCoRoutine_t* coroutine);
/** Who is running.
 * @return The calling coroutine, or outside any a handle for the calling thread. */
stCoRoutine_t* co_self();

/** Makes `count` stacks of `size` bytes, which are handed to coroutines in turn. A `size` of 0 or
 * less means 128 KiB.
 * @return The stacks, or null with errno set: ENOMEM; EINVAL if `count` is 0 or less. */
stShareStack_t* co_alloc_sharestack(int count, int size);

/** Sets the calling coroutine's value for a key from pthread_key_create.
 * @return 0, or the code itself: ENOMEM, or in `main` as pthread_setspecific(3). */
int co_setspecific(pthread_key_t key, const void* value);
/** The calling coroutine's value for a key.
 * @return The value, or null if it is not set. */
void* co_getspecific(pthread_key_t key);
/** @} */

/** @name Waiting
 * @{ */
/** The event loop, to pass to co_eventloop and co_poll.
 * @return This OS thread's, which is never null. */
stCoEpoll_t* co_get_epoll_ct();
/** Lets blocked coroutines go on. Calls `callback`, if not null, after each round of events and
 * about every millisecond, and returns once that gives -1. */
void co_eventloop(stCoEpoll_t* loop, pfn_co_eventloop_t callback, void* argument);
/** poll(2) that parks only the caller, with or without hooks.
 * @return How many are ready, which is 0 after the timeout; or -1 with errno set: EINTR, or as
 * poll(2). */
int co_poll(stCoEpoll_t* loop, struct pollfd fds[], nfds_t count, int timeout_ms);
/** accept(2), and so hooked when that is.
 * @return The new descriptor, or -1 with errno set as by accept(2). */
int co_accept(int fd, struct sockaddr* peer, socklen_t* size);

/** Makes a condition.
 * @return The condition, or null with errno set: ENOMEM. */
stCoCond_t* co_cond_alloc();
/** Frees a condition.
 * @return 0, or -1 with errno set: EBUSY while it has a waiter to wake. */
int co_cond_free(stCoCond_t* condition);
/** Wakes the longest waiter. With no waiter it does nothing, and is not remembered.
 * @return Always 0. */
int co_cond_signal(stCoCond_t* condition);
/** Wakes every waiter, longest first.
 * @return Always 0. */
int co_cond_broadcast(stCoCond_t* condition);
/** Waits for a signal or a broadcast. A timeout of 0 or less means none.
 * @return 0, also when the time is up; or -1 with errno set: EINTR. */
int co_cond_timedwait(stCoCond_t* condition, int timeout_ms);
/** @} */

/** @name Hooks
 * For the calling coroutine only. They need the weft-hooks library; see weft::enable_hooks.
 * @{ */
/** Turns hooks on: `read`, `connect`, `sleep` and their kin then park only the caller. */
void co_enable_hook_sys();
/** Turns hooks off, as every coroutine starts. */
void co_disable_hook_sys();
/** Whether the caller has hooks on.
 * @return True if it has. */
bool co_is_enable_sys_hook();
/** @} */

/** @name Only in Weft
 * @{ */
extern "C" {
/** Names a coroutine for traces, gdb and messages, with a copy of `name`.
 * @return 0, or -1 with errno set: ENOMEM. */
int weft_name_coroutine(stCoRoutine_t* coroutine, const char* name);
/** Names a condition likewise.
 * @return 0, or -1: ENOMEM. */
int weft_name_co_cond(stCoCond_t* condition, const char* name);
/** Frees shared stacks, once the last coroutine on them is released. */
void weft_free_sharestack(stShareStack_t* stacks);
}
/** @} */
// NOLINTEND(modernize-*)

#endif
