/// @file
/// Starting and stopping the whole kernel. Neither is required: each layer starts when it is first
/// used, and all stop when their OS thread ends.
#pragma once

#include <weft/base/result.hpp>

namespace weft {

/// Gets a server ready. Adopts the caller as the primordial thread, makes the idle thread, opens
/// epoll, ignores SIGPIPE, and raises the limit on descriptors as far as it may. Can be repeated.
/// ENOMEM, or as epoll_create(2).
Status start();

/// Frees this OS thread's kernel, dropping any other threads where they stand. Their handles must
/// not be used again. EPERM unless the primordial thread calls it.
Status stop();

/// How many descriptors the process may have open.
int descriptor_limit();

}  // namespace weft
