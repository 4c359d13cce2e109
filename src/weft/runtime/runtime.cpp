#include <weft/runtime/runtime.hpp>

#include <sys/resource.h>

#include <algorithm>
#include <climits>
#include <csignal>

#include <weft/base/shutdown.hpp>
#include <weft/poll/poller.hpp>

namespace weft {
namespace {

bool prepare_process() {
  std::signal(SIGPIPE, SIG_IGN);  // one client that hangs up must not kill the server
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  return setrlimit(RLIMIT_NOFILE, &limit) == 0;
}

}  // namespace

Status start() {
  [[maybe_unused]] static const bool prepared = prepare_process();
  return start_poller();
}

Status stop() {
  if (scheduler.current && scheduler.current != &scheduler.primordial) return Error{EPERM};
  shut_down_parts();
  return {};
}

int descriptor_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return static_cast<int>(std::min<rlim_t>(limit.rlim_cur, INT_MAX));
}

}  // namespace weft
