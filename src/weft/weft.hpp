/// @file
/// All of Weft's C++ API. The layers are listed lowest first; each uses only those above it.
#pragma once

// clang-format off
#include <weft/sched/lifecycle.hpp>     // yield, park, wake, interrupt, exit_thread
#include <weft/timer/wait.hpp>          // sleep_for, Timeout
#include <weft/sync/condition.hpp>      // Condition
#include <weft/sync/mutex.hpp>          // Mutex, Lock
#include <weft/net/poll.hpp>            // poll
#include <weft/net/pipe.hpp>            // make_pipe
#include <weft/net/socket.hpp>          // File, Socket, Address
#include <weft/locks/semaphore.hpp>     // Semaphore
#include <weft/locks/shared_mutex.hpp>  // SharedMutex
#include <weft/inspect/names.hpp>       // set_name, mark
#include <weft/inspect/switches.hpp>    // set_switch_in_callback
#include <weft/policy/policy.hpp>       // Policy, set_policy, set_priority
#include <weft/policy/work.hpp>         // work
#include <weft/task/task.hpp>           // launch, spawn, Task
#include <weft/task/keys.hpp>           // create_key
#include <weft/coro/coroutine.hpp>      // Coroutine, suspend
#include <weft/coro/shared_stacks.hpp>  // SharedStacks
#include <weft/runtime/runtime.hpp>     // start, stop
// clang-format on
