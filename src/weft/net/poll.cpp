#include <weft/net/poll.hpp>

#include <unistd.h>

namespace weft {
namespace {

// epoll only says that something changed. What is ready now, and in what way, poll(2) knows best.
Result<int> look(std::span<pollfd> fds) {
  const auto ready = static_cast<int>(TEMP_FAILURE_RETRY(::poll(fds.data(), fds.size(), 0)));
  return ready >= 0 ? Result<int>(ready) : Error{errno};
}

}  // namespace

Result<int> poll(std::span<pollfd> fds, Timeout timeout, Site site) {
  const KeepErrno keep;
  const Nanos deadline = timeout.deadline();
  Result<int> ready = look(fds);
  if (ready && *ready > 0) {
    if (const Status rested = sleep_for(std::chrono::seconds(0), site); !rested)
      return rested.error();
    ready = look(fds);
  }
  for (bool late = false; ready && *ready == 0 && !late; ready = look(fds)) {
    const Status woken = wait_for_descriptors(fds, unknown_identity, deadline, site);
    late = woken.timed_out();
    // A descriptor that was closed meanwhile is for poll(2) to judge.
    if (!woken && !late && woken.error().code != EBADF) return woken.error();
  }
  return ready;
}

}  // namespace weft
