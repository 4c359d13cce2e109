// Calls that put your own kernel on the timeline. They do nothing unless WEFT_TRACE names a file,
// and they leave errno alone. Make each call just before the change that it describes.
#pragma once

#include <st.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// What a thread waits for, and what the `object` of `trace_park` is.
enum TraceReason {
  TRACE_SLEEP,      ///< 0
  TRACE_CONDITION,  ///< The st_cond_t
  TRACE_MUTEX,      ///< The st_mutex_t
  TRACE_JOIN,       ///< The st_thread_t that is to end
  TRACE_READ,       ///< The descriptor's number
  TRACE_WRITE,      ///< The same
};

/// What ends a wait.
enum TraceCause { TRACE_BY_THREAD, TRACE_BY_TIMER, TRACE_BY_DESCRIPTOR };

/// A new thread joins the run queue. Make the first call for `main`, and none for the idle thread.
/// `saved_sp` is where the switch keeps its stack pointer: that is how the x-ray knows it.
void trace_create(st_thread_t thread, void** saved_sp);

/// The running thread gives way to `next`. NULL, or one that had no `trace_create`, is the idle
/// thread.
void trace_switch(st_thread_t next);

/// The running thread ends. If it `stays` as a zombie, `trace_reap` says when it is joined.
void trace_exit(int stays);
void trace_reap(st_thread_t thread);

/// The running thread begins to wait, for at most `timeout`.
void trace_park(enum TraceReason reason, intptr_t object, st_utime_t timeout);

/// A parked thread joins the run queue.
void trace_wake(st_thread_t thread, enum TraceCause cause);

/// Round the idle thread's wait in Linux. `ready` counts the descriptors that it was told of.
void trace_idle_begin(st_utime_t timeout);
void trace_idle_end(int ready);

#ifdef __cplusplus
}
#endif
