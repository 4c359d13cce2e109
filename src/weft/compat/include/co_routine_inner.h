/** @file
 * The few of libco's inner names that programs use. Its structures stay opaque. */
#ifndef WEFT_CO_ROUTINE_INNER_H
#define WEFT_CO_ROUTINE_INNER_H

#include <co_routine.h>

/** Nothing to do: the kernel starts when it is first used. */
inline void co_init_curr_thread_env() {}
/** The same as co_self.
 * @return The calling coroutine. */
inline stCoRoutine_t* GetCurrThreadCo() { return co_self(); }
/** The same as co_release. */
inline void co_free(stCoRoutine_t* coroutine) { co_release(coroutine); }

#endif
