/// @file
/// All of Weft's C++ API. The layers are listed lowest first; each uses only those above it.
#pragma once

// clang-format off
#include <weft/sched/lifecycle.hpp>     // launch, yield, park, wake, mark
#include <weft/timer/wait.hpp>          // sleep_for, Timeout
#include <weft/sync/condition.hpp>      // Condition
#include <weft/sync/mutex.hpp>          // Mutex, Lock
#include <weft/sync/task.hpp>           // spawn, Task
#include <weft/sync/keys.hpp>           // create_key
#include <weft/io/poll.hpp>             // poll
#include <weft/io/socket.hpp>           // File, Socket, Address
#include <weft/coro/coroutine.hpp>      // Coroutine, suspend
#include <weft/coro/shared_stacks.hpp>  // SharedStacks
#include <weft/runtime/runtime.hpp>     // start, stop
// clang-format on
