#include <weft/hooks/blocking.hpp>

#include <weft/hooks/shortcut.hpp>

namespace weft::hooks {

Result<std::size_t> BlockingCall::run(Attempt attempt) {
  const ssize_t result = attempt();
  if (result >= 0) return static_cast<std::size_t>(result);
  if (errno != EAGAIN) return Error{errno};
  if (!is_blocking(readiness_.fd)) return Error{EAGAIN};
  const Result<std::size_t> done = wait_and_retry(attempt);
  return done.timed_out() ? Error{EAGAIN} : done;
}

// The retry loop begins with an attempt, but one has only just failed.
Result<std::size_t> BlockingCall::wait_and_retry(Attempt attempt) {
  if (readiness_.events == POLLIN) readiness_.identity = Shortcut::note_long_wait(readiness_.fd);
  bool first = true;
  const auto all_but_first = [&] {
    return std::exchange(first, false) ? compat::fail(EAGAIN) : attempt();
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
