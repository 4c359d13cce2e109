#include <weft/io/poll.hpp>

#include <unistd.h>

#include <weft/io/retry.hpp>

namespace weft {
namespace {

// epoll only says that something changed. What is ready now, and in what way, poll(2) knows best.
Result<int> look(std::span<pollfd> fds) {
  const auto ready = static_cast<int>(TEMP_FAILURE_RETRY(::poll(fds.data(), fds.size(), 0)));
  return ready >= 0 ? Result<int>(ready) : Error{errno};
}

}  // namespace

bool is_ready(int fd, short events) {
  pollfd wanted = {fd, events, 0};
  return look({&wanted, 1}).value_or(1) > 0;
}

Result<int> poll(std::span<pollfd> fds, Timeout timeout, Site site, Identity identity) {
  const KeepErrno keep;
  const Nanos deadline = timeout.deadline();
  Result<int> ready = look(fds);
  if (ready && *ready > 0) {
    // A File must count as waited for meanwhile, or a close would go unnoticed.
    const Status rested = identity == unknown_identity
                              ? sleep_for(std::chrono::seconds(0), site)
                              : wait_for_descriptors(fds, identity, 0, site);
    if (!rested && !rested.timed_out()) return rested.error();
    ready = look(fds);
  }
  for (bool late = false; ready && *ready == 0 && !late; ready = look(fds)) {
    const Status woken = wait_for_descriptors(fds, identity, deadline, site);
    late = woken.timed_out();
    // A bare number that was closed is for poll(2) to judge. A File that was closed is gone.
    const bool look_again = woken.error().code == EBADF && identity == unknown_identity;
    if (!woken && !late && !look_again) return woken.error();
  }
  return ready;
}

}  // namespace weft
