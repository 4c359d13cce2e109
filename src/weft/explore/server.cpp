// The program's side of `weft explore`. Before main starts, the process becomes one worker for
// each core. A worker starts a run for each schedule, every one from the same memory.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstring>

#include <weft/explore/explore.hpp>
#include <weft/explore/plan.hpp>

namespace weft::explore {
namespace {

constexpr timespec tick = {0, 50'000'000};  // between looks at a run that is taking its time

void require(bool worked, const char* what) {
  if (!worked) panic("cannot %s: %s", what, std::strerror(errno));
}

#if __GLIBC_PREREQ(2, 34)
const auto quick_fork = _Fork;  // it skips the handlers, which touch pages that must then be copied
#else
const auto quick_fork = fork;
#endif

struct Worker {
  // What WEFT_EXPLORE says. Plans come by the socket, and their outcomes go to the file `results`.
  long seconds = 0, most_output = 0;
  int forbids_input = 0, socket = -1, results = -1;

  Ledger* ledger = nullptr;
  sigset_t child_ended{}, usual_mask{};

  void start() {
    void* memory =
        mmap(nullptr, sizeof(Ledger), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    require(memory != MAP_FAILED, "map the ledger");
    ledger = static_cast<Ledger*>(memory);
    const int input = open("/proc/self/fd/0", O_RDONLY);  // for a position of its own
    const int output = memfd_create("output", 0);
    require(dup2(input, 0) == 0 && dup2(output, 1) == 1 && dup2(output, 2) == 2, "redirect a run");
    close(input), close(output);
    const rlimit no_core = {1, 1};  // 0 would not stop one that goes to a pipe
    setrlimit(RLIMIT_CORE, &no_core);
    sigaddset(&child_ended, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child_ended, &usual_mask);
  }

  [[nodiscard]] bool receive(void* to, std::size_t size) const {
    return size == 0 || recv(socket, to, size, MSG_WAITALL) == static_cast<ssize_t>(size);
  }

  [[nodiscard]] Cut overstep(Nanos busy, Nanos blocked) const {
    if (forbids_input && lseek(0, 0, SEEK_CUR) > 0) return Cut::input;
    if (lseek(1, 0, SEEK_CUR) > most_output) return Cut::output;
    if (busy > seconds * one_second) return Cut::time;
    return blocked > seconds * one_second ? Cut::blocked : Cut::none;
  }

  // Time is the run's own processor time, so a busy machine changes no verdict.
  [[nodiscard]] int wait_for(pid_t run) const {
    int status = 0;
    Nanos busy = 0, blocked = 0;
    Cut cut = Cut::none;
    while (sigtimedwait(&child_ended, nullptr, &tick), waitpid(run, &status, WNOHANG) == 0) {
      clockid_t clock{};
      clock_getcpuclockid(run, &clock);
      const Nanos before = std::exchange(busy, read_clock(clock));
      blocked = busy == before ? blocked + tick.tv_nsec : 0;
      if (busy + blocked > 2 * tick.tv_nsec) may_rewind = false;  // it would gain nothing
      if (cut == Cut::none && (cut = overstep(busy, blocked)) != Cut::none) kill(run, SIGKILL);
    }
    if (cut != Cut::none) ledger->outcome.cut = cut;
    return status;
  }

  void record(int status) const {
    Outcome& outcome = ledger->outcome;
    if (const Cut cut = overstep(0, 0); cut != Cut::none) outcome.cut = cut;
    outcome.status = status;
    outcome.output = std::min<long>(lseek(1, 0, SEEK_CUR), most_output);
    if (ledger->plan.runs > 1 && outcome.status == 0) outcome.decisions = 0;  // seldom wanted
    const iovec parts[] = {{&outcome, sizeof outcome},
                           {ledger->made.data(), outcome.decisions * sizeof(Decision)}};
    off_t from = 0;
    require(writev(results, parts, 2) > 0, "record a run");
    if (outcome.output > 0) sendfile(results, 1, &from, outcome.output);
    ++ledger->plan.seed;
    clear();
  }

  void clear() const {
    ledger->outcome = {};
    lseek(0, 0, SEEK_SET), lseek(1, 0, SEEK_SET);
  }

  // True in a run. It answers after a tick at most, with as many runs as it has done.
  [[nodiscard]] bool run_plan() const {
    const Plan plan = ledger->plan;
    const Nanos end = coarse_now() + tick.tv_nsec;
    const auto goes_on = [&](int status) {
      record(status);
      return ledger->plan.seed - plan.seed < plan.runs && coarse_now() < end;
    };
    pid_t child = 0;
    if (may_rewind && plan.runs > 1) {
      require((child = quick_fork()) >= 0, "fork");
      if (child == 0) return run_and_rewind(goes_on), true;
      waitpid(child, nullptr, 0);
      clear();
      if ((may_rewind = ledger->plan.seed != plan.seed)) return false;
    }
    do require((child = quick_fork()) >= 0, "fork a run");
    while (child != 0 && goes_on(wait_for(child)));
    return child == 0;
  }
};

}  // namespace

Ledger& serve(const char* descriptors, std::uint64_t program) {
  Worker worker;
  int used = 0;
  std::sscanf(descriptors, "%ld %ld %d%n", &worker.seconds, &worker.most_output,
              &worker.forbids_input, &used);
  do {  // each pair but the last gets a new process
    descriptors += used;
    if (std::sscanf(descriptors, "%d %d%n", &worker.socket, &worker.results, &used) != 2) {
      panic("WEFT_EXPLORE is for `weft explore` to set");
    }
  } while (descriptors[used] && fork() != 0);

  worker.start();
  Ledger& ledger = *worker.ledger;
  while (send(worker.socket, &program, sizeof program, MSG_NOSIGNAL) > 0 &&
         worker.receive(&ledger.plan, sizeof(Plan)) &&
         worker.receive(ledger.given.data(), ledger.plan.decisions * sizeof(Decision))) {
    if (worker.run_plan()) return sigprocmask(SIG_SETMASK, &worker.usual_mask, nullptr), ledger;
  }
  _exit(0);
}

}  // namespace weft::explore
