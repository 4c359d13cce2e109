/// @file
/// The events that the scheduler and the idle thread record most, by name.
#pragma once

#include <weft/trace/trace.hpp>

namespace weft::trace {

inline void park(std::uint64_t thread, Reason reason, std::uint64_t object, const void* site) {
  record(Kind::park, thread, object, address(site), static_cast<unsigned>(reason));
}

inline void wake(std::uint64_t thread, Cause cause, std::uint64_t waker, int descriptor) {
  record(Kind::wake, thread, waker, descriptor, static_cast<unsigned>(cause));
}

/// A thread takes or lets go of a lock, which others would wait for with this reason.
inline void acquire(std::uint64_t thread, Reason reason, const void* lock) {
  record(Kind::acquire, thread, address(lock), 0, static_cast<unsigned>(reason));
}

inline void release(std::uint64_t thread, Reason reason, const void* lock) {
  record(Kind::release, thread, address(lock), 0, static_cast<unsigned>(reason));
}

/// A mutex, a condition or the like is used for the first time, at this place in the code.
inline void object(std::uint64_t thread, Reason reason, const void* object, const void* site) {
  record(Kind::object, thread, address(object), address(site), static_cast<unsigned>(reason));
}

/// The idle thread goes into the OS for at most `timeout`, and comes back. Another thread only
/// ever looks, which is not recorded.
inline void poll_begin(bool by_epoll, std::int64_t timeout, std::uint64_t thread = idle_id) {
  if (thread != idle_id) return;
  record(Kind::poll_begin, idle_id, timeout == INT64_MAX ? no_timeout : timeout, 0, by_epoll);
}

inline void poll_end(bool by_epoll, std::uint64_t ready, std::uint64_t thread = idle_id) {
  if (thread == idle_id) record(Kind::poll_end, idle_id, ready, 0, by_epoll);
}

}  // namespace weft::trace
