/// @file
/// Reading and writing without blocking, and without O_NONBLOCK. That flag belongs to the open
/// file, so it would show in every process that shares a terminal or a pipe with this one.
#pragma once

#include <sys/types.h>
#include <sys/uio.h>

#include <span>

namespace weft {

/// One readv (POLLIN) or writev (POLLOUT) that says EAGAIN rather than block, whatever the flags of
/// `fd`. `type` is stat's `st_mode`.
ssize_t attempt_transfer(int fd, mode_t type, short direction, std::span<const iovec> buffers);

}  // namespace weft
