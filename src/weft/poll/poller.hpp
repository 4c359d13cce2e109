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

enum class Manner : std::uint8_t {
  usual,
  in_turn,     ///< Any one of the waiters will do, so they are woken a few at a time.
  giving_way,  ///< It only lets the others have a turn. An interrupt stays pending.
};

/// Parks until something happens to one of the descriptors. ETIME at the deadline; EINTR if
/// interrupted; EBADF if one is closed meanwhile. `wanted` is not touched while the caller is
/// parked, so it may be on a shared stack.
Status wait_for_descriptors(std::span<const pollfd> wanted, Identity identity, Nanos deadline,
                            Site site = here(), Manner manner = Manner::usual);

/// What a call waits for when it would block.
struct Readiness {
  int fd;
  short events;  ///< POLLIN or POLLOUT.
  Identity identity = unknown_identity;
  Manner manner = Manner::usual;
};

inline Status wait_for_descriptor(Readiness readiness, Nanos deadline, Site site) {
  const pollfd wanted = {readiness.fd, readiness.events, 0};
  return wait_for_descriptors({&wanted, 1}, readiness.identity, deadline, site, readiness.manner);
}

/// Wakes the next of those who wait `in_turn`. One event may stand for many connections, so whoever
/// has had a turn calls this. It wakes two, so that a burst soon reaches them all.
void pass_turn(int fd);

/// True from when a thread starts to wait for `fd` until that thread runs again.
bool has_waiters(int fd);

/// Call before closing `fd`. Threads that wait for it get EBADF.
void forget_descriptor(int fd);

/// True once epoll has reported an end, an error or urgent data for it.
bool is_irregular(int fd);

}  // namespace weft
