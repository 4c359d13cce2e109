#include <weft/hooks/blocking.hpp>

#include <sys/stat.h>

#include <weft/hooks/callers.hpp>
#include <weft/hooks/shortcut.hpp>

namespace weft::hooks {

Result<std::size_t> BlockingCall::run(Attempt attempt) {
  const bool writes = readiness_.events == POLLOUT;
  if (!writes) give_way_if_safe();
  if (!open_) return open_.error();
  const ssize_t result = attempt();
  if (result >= 0 && writes) give_way_if_safe();
  if (result >= 0) return static_cast<std::size_t>(result);
  if (errno != EAGAIN) return Error{errno};
  if (!is_blocking(readiness_.fd)) return Error{EAGAIN};
  const Result<std::size_t> done = wait_and_retry(attempt);
  return done.timed_out() ? Error{EAGAIN} : done;
}

// Calls that keep succeeding give way, but only those that might have parked anyway. Code that
// writes to a file or to its standard output, perhaps from a buffer or under a lock, expects no
// switch, and a signal handler must never make one.
void BlockingCall::give_way_if_safe() {
  if (std::exchange(begun_, true) || !has_run_long()) return;
  const int fd = readiness_.fd;
  struct stat file = {};
  const bool might_park = fd != STDOUT_FILENO && fd != STDERR_FILENO && fstat(fd, &file) == 0 &&
                          (S_ISSOCK(file.st_mode) || S_ISFIFO(file.st_mode)) && is_blocking(fd);
  if (might_park && !in_signal_handler()) open_ = give_way_now(readiness_, site_);
}

// The retry loop begins with an attempt. One has only just failed, so that is skipped, unless the
// loop has given way first.
Result<std::size_t> BlockingCall::wait_and_retry(Attempt attempt) {
  if (readiness_.events == POLLIN) readiness_.identity = Shortcut::note_long_wait(readiness_.fd);
  std::optional failed_at = scheduler.switches;
  const auto all_but_first = [&] {
    return std::exchange(failed_at, {}) == scheduler.switches ? would_block() : attempt();
  };
  return retry(readiness_, time_left(), site_, Attempt(all_but_first));
}

Status BlockingCall::pause() {
  if (time_left().is_zero()) return Error{EAGAIN};
  return sleep_for(std::chrono::milliseconds(1), site_);
}

Timeout BlockingCall::time_left() {
  if (!deadline_) {
    const int name = readiness_.events == POLLIN ? SO_RCVTIMEO : SO_SNDTIMEO;
    const Timeout limit = to_timeout(socket_option<timeval>(readiness_.fd, name));
    deadline_ = limit.is_zero() ? never : limit.deadline() - spent_;
  }
  return *deadline_ == never ? forever : std::chrono::nanoseconds(*deadline_ - now());
}

}  // namespace weft::hooks
