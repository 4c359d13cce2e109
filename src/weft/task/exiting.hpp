/// @file
/// Once the program has begun to exit, a destructor must not wait for a thread.
#pragma once

namespace weft {

/// Call when a thread gets an owner, so that the exit is noticed before that owner is destroyed.
/// Returns is_exiting(): an owner that is made during the exit is an ordinary local, and does wait.
bool watch_for_exit();

/// True for the thread that is inside exit(), or is ending its OS thread.
bool is_exiting();

}  // namespace weft
