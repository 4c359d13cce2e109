// The parent process. It serves nobody, so there is little in it to go wrong.
#pragma once

#include <functional>

#include "common/deadline.hpp"

// Keeps `count` processes running `work`, until SIGTERM or SIGINT. It then closes its own copy of
// `listener` and passes the signal on, and kills any worker that is still there well after `grace`.
// Returns 0 if all stopped cleanly.
int keep_workers_running(int count, weft::Socket& listener, Milliseconds grace,
                         const std::function<int()>& work);

// fork, for a child that runs `work` and gets SIGTERM if its parent dies. -1 on failure.
pid_t fork_child(const std::function<int()>& work);
