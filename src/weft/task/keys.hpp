/// @file
/// Keys: a value for each thread. (`thread_local` gives one for each OS thread, which all of
/// Weft's threads on it share.)
#pragma once

#include <weft/sched/scheduler.hpp>

namespace weft {

/// How many keys a program can make.
inline constexpr int max_keys = 16;

/// A new key, good in every scheduler. `destructor` gets a thread's value, if not null, when the
/// thread ends or replaces it. EAGAIN after max_keys.
Result<int> create_key(void (*destructor)(void*) = nullptr);

/// Sets a thread's value. EINVAL if there is no such key; ENOMEM.
Status set_specific(int key, void* value, Thread& thread = this_thread());

/// A thread's value. Null if there is no such key, or the thread has not set it.
void* get_specific(int key, const Thread& thread = this_thread());

}  // namespace weft
