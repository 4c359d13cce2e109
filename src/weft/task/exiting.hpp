/// @file
/// Once the program has begun to exit, a destructor must not wait for a thread.
#pragma once

namespace weft {

/// Call when a thread gets an owner, so that the exit is noticed before that owner is destroyed.
void watch_for_exit();

/// True inside exit(), and while this OS thread is ending.
bool is_exiting();

}  // namespace weft
