#include "common/watchdog.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>

#include <cstring>
#include <vector>

#include "common/log.hpp"
#include "common/signals.hpp"

namespace {

using Time = std::chrono::steady_clock;
constexpr Milliseconds healthy_life{1000}, first_delay{100}, longest_delay{5000};

struct Worker {
  pid_t pid = 0;          // 0 while there is no process
  Time::time_point born;  // or when it will be
  Milliseconds delay{0};
};

// A worker that dies young will probably do so again, so each such death doubles the wait.
void plan_restart(Worker& worker, const std::string& cause) {
  const bool died_young = Time::now() - worker.born < healthy_life;
  worker.delay =
      died_young ? std::clamp(2 * worker.delay, first_delay, longest_delay) : Milliseconds(0);
  worker.born = Time::now() + worker.delay;
  worker.pid = 0;
  log_error(cause + "; restarting in " + std::to_string(worker.delay.count()) + " ms");
}

void start_worker(Worker& worker, const std::function<int()>& work) {
  worker.born = Time::now();
  worker.pid = fork_child(work);
  if (worker.pid < 0) return plan_restart(worker, std::string("cannot fork: ") + strerror(errno));
  log_error("worker " + std::to_string(worker.pid) + " started");
}

std::string describe_end(pid_t pid, int status) {
  return "worker " + std::to_string(pid) +
         (WIFSIGNALED(status) ? " was killed by signal " + std::to_string(WTERMSIG(status))
                              : " exited with " + std::to_string(WEXITSTATUS(status)));
}

// The signal's number, or -1 if `until` comes first.
int wait_for_signal(const sigset_t& signals, Time::time_point until) {
  const weft::Nanos left = std::max(until - Time::now(), Time::duration::zero()).count();
  const timespec timeout = {left / weft::one_second, left % weft::one_second};
  return sigtimedwait(&signals, nullptr, &timeout);
}

bool stop_workers(const std::vector<Worker>& workers, const sigset_t& signals, Milliseconds grace) {
  for (const Worker& worker : workers) {
    if (worker.pid > 0) kill(worker.pid, SIGTERM);
  }
  const Time::time_point limit = Time::now() + grace + Milliseconds(2000);
  bool clean = true;
  for (const Worker& worker : workers) {
    int status = 0;
    while (worker.pid > 0 && waitpid(worker.pid, &status, WNOHANG) == 0) {
      if (Time::now() >= limit) kill(worker.pid, SIGKILL);
      wait_for_signal(signals, Time::now() + first_delay);
    }
    if (status != 0) log_error(describe_end(worker.pid, status));
    clean &= status == 0;
  }
  return clean;
}

}  // namespace

pid_t fork_child(const std::function<int()>& work) {
  const pid_t parent = getpid();
  std::fflush(nullptr);  // or both would print what is in the buffers
  const pid_t child = fork();
  if (child != 0) return child;
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  std::exit(getppid() == parent ? report_errors(work) : 0);  // it may have died already
}

int keep_workers_running(int count, weft::Socket& listener, Milliseconds grace,
                         const std::function<int()>& work) {
  std::signal(SIGCHLD, SIG_DFL);  // if our own parent ignored it, there would be no deaths to see
  const sigset_t signals = block_signals({SIGCHLD, SIGTERM, SIGINT});
  std::vector<Worker> workers(count);
  for (int signal = 0; signal != SIGTERM && signal != SIGINT;) {
    Time::time_point next_start = Time::now() + std::chrono::hours(1);
    // Two deaths may raise one SIGCHLD between them, so ask about every worker.
    for (Worker& worker : workers) {
      if (int status = 0; worker.pid > 0 && waitpid(worker.pid, &status, WNOHANG) > 0) {
        plan_restart(worker, describe_end(worker.pid, status));
      }
      if (worker.pid == 0 && worker.born <= Time::now()) start_worker(worker, work);
      if (worker.pid == 0) next_start = std::min(next_start, worker.born);
    }
    signal = wait_for_signal(signals, next_start);
  }
  listener.close();
  const bool clean = stop_workers(workers, signals, grace);
  log_error("stopped");
  return clean ? 0 : 1;
}
