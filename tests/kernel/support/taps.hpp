// Taps on the calls that the kernel makes, which count them and can make them fail. The linker
// puts them in with --wrap, so the kernel under test is the one that ships.
#pragma once

#include <climits>
#include <cstddef>
#include <cstdint>

namespace taps {

struct Tap {
  /// The next `after` calls go through, and then `times` calls fail with `code`.
  void fail(int code, long after = 0, long times = LONG_MAX);
  void restore() { times_ = 0; }
  /// Counts a call. True, with errno set, if it is to fail.
  bool strikes();

  long calls = 0, failures = 0;

 private:
  int code_ = 0;
  long after_ = 0, times_ = 0;
};

// Each OS thread has its own.
extern constinit thread_local Tap allocation, mmap, mprotect, guard_advice, bulk_advice,
    epoll_create, epoll_ctl, epoll_pwait2, os_wait, accept, receive, send;

extern constinit thread_local bool guard_advice_is_ignored;  ///< As qemu-user ignores it.
extern constinit thread_local std::size_t most_bytes_per_send;
extern constinit thread_local long wall_clock_step;          ///< Seconds added to CLOCK_REALTIME.
extern constinit thread_local std::int64_t last_wait_limit;  ///< In ns; -1 for none.

/// Takes away MADV_GUARD_INSTALL and epoll_pwait2.
void imitate_old_linux();

/// Blocks from new and malloc since forget_blocks, and bytes from mmap, that have not been given
/// back.
void forget_blocks();
long live_blocks();
long mapped_bytes();

}  // namespace taps
