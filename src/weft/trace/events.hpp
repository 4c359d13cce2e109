/// @file
/// The events that the scheduler and the idle thread record most, by name.
#pragma once

#include <weft/trace/past_std.hpp>
#include <weft/trace/trace.hpp>

namespace weft {
struct Thread;
}

namespace weft::trace {

/// Each is called just after the event of its name, to add what will let the tools name things.
struct Annotators {
  void (*create)(const Thread& thread, const void* site) = [](const Thread&, const void*) {};
  void (*park)(const void* site) = [](const void*) {};
  void (*object)(const void* object, const void* site) = [](const void*, const void*) {};
  void (*new_descriptor)(int fd) = [](int) {};
};
extern constinit Annotators annotators;

void append_create(std::uint64_t id, std::uint64_t creator, const void* site, unsigned flags,
                   const Thread& thread);
void append_park(std::uint64_t thread, Reason reason, std::uint64_t object, const void* site);
void append_object(std::uint64_t thread, Reason reason, const void* object, const void* site);

inline void create(std::uint64_t id, std::uint64_t creator, const void* site, unsigned flags,
                   const Thread& thread) {
  if (enabled) [[unlikely]]
    append_create(id, creator, site, flags, thread);
}

inline void park(std::uint64_t thread, Reason reason, std::uint64_t object, const void* site) {
  if (enabled) [[unlikely]]
    append_park(thread, reason, object, site);
}

inline void wake(std::uint64_t thread, Cause cause, std::uint64_t waker, int descriptor) {
  record(Kind::wake, thread, waker, descriptor, static_cast<unsigned>(cause));
}

/// A thread takes or lets go of a lock, which others would wait for with this reason.
inline void acquire(std::uint64_t thread, Reason reason, const void* lock,
                    const void* site = nullptr) {
  record(Kind::acquire, thread, address(lock), address(site), static_cast<unsigned>(reason));
}

inline void release(std::uint64_t thread, Reason reason, const void* lock) {
  record(Kind::release, thread, address(lock), 0, static_cast<unsigned>(reason));
}

/// A thread tries for a mutex, and takes it unless it has a holder.
inline void attempt(std::uint64_t thread, const void* mutex, std::uint64_t holder,
                    const void* site) {
  if (holder == 0) return acquire(thread, Reason::mutex, mutex, site);
  record(Kind::owner, thread, address(mutex), holder);
}

/// A mutex, a condition or the like is used for the first time, at this place in the code.
inline void object(std::uint64_t thread, Reason reason, const void* object, const void* site) {
  if (enabled) [[unlikely]]
    append_object(thread, reason, object, site);
}

/// The descriptor whose connect is about to wait, for the `label` of that wait; or -1.
extern constinit thread_local int connecting;

/// A descriptor's number has come to mean another file.
inline void new_descriptor(int fd) {
  if (enabled) [[unlikely]]
    annotators.new_descriptor(fd);
}

/// Says something of an object or a descriptor. If that is text, `text` records follow.
inline void label(std::uint64_t thread, Aspect aspect, bool repeated, std::uint64_t subject,
                  std::uint64_t where = 0) {
  record(Kind::label, thread, subject, where,
         static_cast<unsigned>(aspect) + repeated * repeated_flag);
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
