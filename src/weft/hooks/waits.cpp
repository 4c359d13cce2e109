// select, epoll_wait and waitpid. Weft does the waiting, and the real call, with no timeout, gives
// the answer.
#include <pthread.h>

#include <fstream>
#include <string>
#include <vector>

#include <weft/hooks/blocking.hpp>

namespace weft::hooks {
namespace {

template <class Look>
Result<std::size_t> look_and_wait(std::span<const pollfd> wanted, Nanos deadline, Site site,
                                  Look look) {
  const KeepErrno keep;
  // As in weft::poll, others get a turn even if something is ready.
  if (const Status rested = sleep_for(std::chrono::seconds(0), site); !rested)
    return rested.error();
  for (bool late = false;;) {
    const int ready = look();
    if (ready < 0 && errno != EINTR) return Error{errno};
    if (ready > 0 || (ready == 0 && late)) return ready;
    const Status woken = wait_for_descriptors(wanted, unknown_identity, deadline, site);
    late = woken.timed_out();
    if (!woken && !late) return woken.error();
  }
}

// Linux reads no more of a set than its table of descriptors has room for. Programs count on that,
// and give their limit as the count with sets of the ordinary size.
int descriptor_table_size() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "FDSize:";) continue;
  int size = 0;
  return status >> size ? size : FD_SETSIZE;
}

// The child of a fork has copies of its parent's threads. Unless it has gone on to use threads, it
// is there to run another program, and must not do their work a second time.
using Progress = std::pair<std::uint64_t, ThreadId>;
constinit thread_local std::optional<Progress> progress_at_fork;

Progress progress() { return {scheduler.switches, scheduler.last_id}; }

[[gnu::constructor]] void watch_for_forks() {
  pthread_atfork(nullptr, nullptr, [] { progress_at_fork = progress(); });
}

}  // namespace

Result<std::size_t> select_descriptors(int count, std::array<fd_set*, 3> sets, Nanos deadline,
                                       Site site) {
  constexpr std::array<short, 3> events = {POLLIN, POLLOUT, POLLPRI};
  // Not by FD_ISSET and FD_SET: a program may make its sets longer than those allow.
  const auto word = [&](std::size_t set, int fd) -> fd_mask& {
    return reinterpret_cast<fd_mask*>(sets[set])[fd / NFDBITS];
  };
  const auto bit = [](int fd) { return static_cast<fd_mask>(1UL << fd % NFDBITS); };

  std::vector<pollfd> wanted;
  const Status listed = allocating([&] {
    if (count > FD_SETSIZE) count = std::min(count, descriptor_table_size());
    for (int fd = 0; fd < count; ++fd) {
      short asked = 0;
      for (std::size_t set = 0; set < sets.size(); ++set) {
        if (sets[set] && (word(set, fd) & bit(fd))) asked |= events[set];
      }
      if (asked != 0) wanted.push_back({fd, asked, 0});
    }
  });
  if (!listed) return listed.error();

  const auto fill_sets = [&] {
    for (const pollfd& each : wanted) {
      for (std::size_t set = 0; set < sets.size(); ++set) {
        if (each.events & events[set]) word(set, each.fd) |= bit(each.fd);
      }
    }
  };
  const Result<std::size_t> ready = look_and_wait(wanted, deadline, site, [&] {
    timeval no_time = {};
    fill_sets();  // the last look emptied them
    return libc().select(count, sets[0], sets[1], sets[2], &no_time);
  });
  if (!ready) fill_sets();
  return ready;
}

Result<std::size_t> wait_for_events(int epoll, epoll_event* events, int most, Nanos deadline,
                                    Site site) {
  const pollfd wanted = {epoll, POLLIN, 0};
  return look_and_wait({&wanted, 1}, deadline, site,
                       [&] { return libc().epoll_wait(epoll, events, most, 0); });
}

// No descriptor stands for "any child" or for "has stopped", so this looks, less and less often.
Result<pid_t> wait_for_child(pid_t which, int* status, int options, Site site) {
  using std::chrono::microseconds;
  if (progress_at_fork != progress()) options |= WNOHANG;
  for (microseconds pause(250);; pause = std::min(2 * pause, microseconds(16'000))) {
    const pid_t child = libc().waitpid(which, status, options);
    if (child != 0) return child > 0 ? Result<pid_t>(child) : Error{errno};
    if (const Status slept = sleep_for(pause, site); !slept) return slept.error();
  }
}

}  // namespace weft::hooks
