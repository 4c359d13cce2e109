/// @file
/// Waiting for descriptors. Each has its own list of waiters, and epoll names the ready ones, so
/// a silent descriptor costs nothing.
///
/// A descriptor is given to epoll once, edge-triggered: epoll reports each change, not each turn
/// in which it is ready. So wait only after a call has said EAGAIN, and take a wake-up as a hint
/// to try again, never as a promise.
#pragma once

#include <poll.h>

#include <cstdint>
#include <span>

#include <weft/timer/wait.hpp>

namespace weft {

/// Tells one use of a descriptor number from the next. Whoever takes one promises to call
/// forget_descriptor before closing, and in return epoll need not be asked again at each wait.
using Identity = std::uint64_t;
inline constexpr Identity unknown_identity = 0;
Identity new_identity();

/// Opens epoll and hands it to the idle thread. The first wait does this if nobody has.
Status start_poller();

/// Parks until something happens to one of the descriptors. ETIME at the deadline; EINTR if
/// interrupted; EBADF if one is closed meanwhile. `wanted` is not touched while the caller is
/// parked, so it may be on a shared stack.
Status wait_for_descriptors(std::span<const pollfd> wanted, Identity identity, Nanos deadline,
                            Site site = here());

/// True from when a thread starts to wait for `fd` until that thread runs again.
bool has_waiters(int fd);

/// Call before closing `fd`. Threads that wait for it get EBADF.
void forget_descriptor(int fd);

/// A TCP read that did not fill its buffer has emptied the socket. Until epoll reports a change,
/// another read could only say EAGAIN, and that system call can be saved.
void note_drained(int fd, Identity identity, bool drained);
bool is_drained(int fd, Identity identity);

}  // namespace weft
