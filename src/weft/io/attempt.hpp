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

/// Those of `events` that poll(2) reports now, and any error or hang-up.
short ready_events(int fd, short events);
inline bool is_ready(int fd, short events) { return ready_events(fd, events) != 0; }

}  // namespace weft
