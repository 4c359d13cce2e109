/** @file
 * Variables of which each coroutine has its own.
 *
 *     CO_ROUTINE_SPECIFIC(Session, session);
 *     void greet() { puts(session->user); }
 *
 * The type must be a plain struct: it starts as zero bytes, and no constructor or destructor runs.
 */
#ifndef WEFT_CO_ROUTINE_SPECIFIC_H
#define WEFT_CO_ROUTINE_SPECIFIC_H

// Programs count on getting this from here.
#include <stdlib.h>

#include <co_routine.h>

/// @cond
// The running coroutine's `size` bytes for `variable`, freed with it. Null if memory has run out.
extern "C" void* weft_routine_specific(const void* variable, size_t size);

template <class T>
struct WeftRoutineSpecific {
  T* operator->() { return static_cast<T*>(weft_routine_specific(this, sizeof(T))); }
};
/// @endcond

/** Declares `name`, which is used as a pointer to the running coroutine's own `Type`. */
#define CO_ROUTINE_SPECIFIC(Type, name) static WeftRoutineSpecific<Type> name;

#endif
