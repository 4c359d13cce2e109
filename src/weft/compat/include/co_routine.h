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
  stCoRoutineAttr_t() : stack_size(128 * 1024), share_stack(NULL) {}
  int stack_size;              /**< Of a private stack; 0 or less means 128 KiB. */
  stShareStack_t* share_stack; /**< If not null, it takes turns on one of these instead. */
};

/** @name Coroutines
 * @{ */
/** Makes a suspended coroutine. `attributes` may be null. 0, or -1 with errno set. */
int co_create(stCoRoutine_t** coroutine, const stCoRoutineAttr_t* attributes,
              pfn_co_routine_t routine, void* argument);
void co_resume(stCoRoutine_t* coroutine); /**< Runs it until it yields, blocks or ends. */
void co_yield_ct();                       /**< Stops the caller until it is resumed. */
#if __cplusplus < 202002L && !defined(__cpp_impl_coroutine)  // after that, it is a keyword
// clang-format off
inline void co_yield(stCoRoutine_t*) { co_yield_ct(); }
// clang-format on
#endif
void co_release(stCoRoutine_t* coroutine); /**< Frees it wherever it has stopped; no unwinding. */
void co_reset(stCoRoutine_t* coroutine);   /**< It starts afresh when next resumed. */
stCoRoutine_t* co_self();

/** `count` stacks of `size` bytes, handed to coroutines in turn. Null with errno set on failure. */
stShareStack_t* co_alloc_sharestack(int count, int size);

/** A value for each coroutine, under a key from pthread_key_create. 0, or an errno code. */
int co_setspecific(pthread_key_t key, const void* value);
void* co_getspecific(pthread_key_t key);
/** @} */

/** @name Waiting
 * @{ */
stCoEpoll_t* co_get_epoll_ct();
/** Lets blocked coroutines go on. Calls `callback`, if not null, after each round of events and
 * about every millisecond, and returns once that gives -1. */
void co_eventloop(stCoEpoll_t* loop, pfn_co_eventloop_t callback, void* argument);
/** poll(2) that parks only the caller, with or without hooks. */
int co_poll(stCoEpoll_t* loop, struct pollfd fds[], nfds_t count, int timeout_ms);
/** accept(2), and so hooked when that is. */
int co_accept(int fd, struct sockaddr* peer, socklen_t* size);

stCoCond_t* co_cond_alloc();
int co_cond_free(stCoCond_t* condition); /**< -1 and EBUSY while it has a waiter to wake. */
int co_cond_signal(stCoCond_t* condition);
int co_cond_broadcast(stCoCond_t* condition);
/** 0 when signalled and also when the time is up. A timeout of 0 or less means none. */
int co_cond_timedwait(stCoCond_t* condition, int timeout_ms);
/** @} */

/** @name Hooks
 * For the calling coroutine only. They need the weft-hooks library; see weft::enable_hooks.
 * @{ */
void co_enable_hook_sys();
void co_disable_hook_sys();
bool co_is_enable_sys_hook();
/** @} */

/** @name Only in Weft
 * @{ */
extern "C" {
/** For traces, gdb and messages. */
int weft_name_coroutine(stCoRoutine_t* coroutine, const char* name);
/** The stacks go when the last coroutine on them is released. */
void weft_free_sharestack(stShareStack_t* stacks);
}
/** @} */
// NOLINTEND(modernize-*)

#endif
