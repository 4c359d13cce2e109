// Most of what a fork costs is copying page tables, and then pages. Here a run borrows its parent's
// memory instead, as the child of vfork does, and the parent puts it back afterwards. Descriptors,
// signal handlers and timers are still the run's own.
#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <span>
#include <string_view>

#include <weft/explore/plan.hpp>
#include <weft/stack/guard.hpp>

namespace weft::explore {
namespace {

constexpr timespec patience = {0, 250'000'000};  // a run that takes longer is left to a fork

void give_up_unless(bool worked) {
  if (!worked) _exit(0);
}

// It is in a shared mapping, and so is not part of what it saves.
struct Snapshot {
  enum Undo { unmap, drop, copy };
  struct Stretch {
    char *start, *end;
    Undo undo;
  };
  using Text = std::array<char, 1 << 15>;

  alignas(16) std::array<std::byte, 1 << 16> stack, first_stack_of_run;
  void *program, *discarded;  // stack pointers
  const std::function<bool(int)>* goes_on;
  int maps;
  long heap_end;
  Text layout, layout_now;
  std::size_t count, saved_size;
  std::array<Stretch, 1024> stretches;
  std::array<std::uint64_t, 1 << 18> page_states;
  std::array<char, 4 << 20> saved;

  std::string_view read_layout(Text& text) const {
    std::size_t size = 0;
    for (long more = 0; (more = pread(maps, &text[size], text.size() - 1 - size, size)) > 0;) {
      size += more;
    }
    give_up_unless(size > 0 && size < text.size() - 1);
    return {text.data(), size};
  }

  void add(char* start, char* end, Undo undo) {
    if (count > 0 && stretches[count - 1].end == start && stretches[count - 1].undo == undo) {
      start = stretches[--count].start;
    }
    give_up_unless(count < stretches.size());
    if (start < end) stretches[count++] = {start, end, undo};
  }

  // Only pages that have been touched are saved. A guard looks like one, but cannot be read.
  void save(char* start, const char* end, int pagemap) {
    const std::size_t page = page_size(), bytes = (end - start) / page * sizeof page_states[0];
    const auto offset = static_cast<off_t>(trace::address(start) / page * sizeof page_states[0]);
    give_up_unless(bytes <= sizeof page_states &&
                   pread(pagemap, page_states.data(), bytes, offset) == static_cast<long>(bytes));
    for (const std::uint64_t* state = page_states.data(); start < end; start += page, ++state) {
      give_up_unless(saved_size + page <= saved.size());
      const iovec to = {&saved[saved_size], page}, from = {start, page};
      const bool is_touched = *state >> 62;  // present, or swapped out
      const bool is_saved = is_touched && process_vm_readv(getpid(), &to, 1, &from, 1, 0) > 0;
      give_up_unless(is_saved == is_touched || errno == EFAULT);
      if (is_saved) saved_size += page;
      add(start, start + page, is_saved ? copy : drop);
    }
  }

  void take() {
    const int pagemap = open("/proc/self/pagemap", O_RDONLY);
    maps = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    heap_end = syscall(SYS_brk, 0);
    char *start = nullptr, *end = nullptr, *last_end = nullptr, mode[5];
    for (const char* line = read_layout(layout).data();
         std::sscanf(line, "%p-%p %4s", &start, &end, mode) == 3;
         line = std::strchr(line, '\n') + 1) {
      add(std::exchange(last_end, end), start, unmap);
      if (mode[1] == 'w' && mode[3] == 'p') save(start, end, pagemap);
    }
    close(pagemap);
  }

  void restore() {
    syscall(SYS_brk, heap_end);
    for (const auto [start, end, undo] : std::span(stretches).first(count)) {
      if (undo == unmap) munmap(start, end - start);
    }
    give_up_unless(read_layout(layout_now) == layout.data());  // the run may have used mprotect
    const char* from = saved.data();
    for (const auto [start, end, undo] : std::span(stretches).first(count)) {
      if (undo == drop) give_up_unless(madvise(start, end - start, MADV_DONTNEED) == 0);
      if (undo == copy) std::memcpy(start, std::exchange(from, from + (end - start)), end - start);
    }
  }
};

int begin_run(void* argument) {
  auto& snapshot = *static_cast<Snapshot*>(argument);
  close(snapshot.maps);
  sigevent event = {};
  event.sigev_signo = SIGKILL;
  timer_t timer{};
  constexpr itimerspec once = {{}, patience};
  if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0) raise(SIGKILL);
  timer_settime(timer, 0, &once, nullptr);
  weft_switch(&snapshot.discarded, &snapshot.program);
  return 0;
}

void lend_memory(void* argument) {
  auto& snapshot = *static_cast<Snapshot*>(argument);
  sigset_t child_ended{};
  sigaddset(&child_ended, SIGCHLD);
  snapshot.take();
  int status = 0;
  do {
    const pid_t run = clone(begin_run, snapshot.first_stack_of_run.end(),
                            CLONE_VM | CLONE_VFORK | SIGCHLD, &snapshot);
    give_up_unless(run > 0);
    if (sigtimedwait(&child_ended, nullptr, &patience) < 0) kill(run, SIGKILL);  // after an exec
    give_up_unless(waitpid(run, &status, 0) == run && status != SIGKILL);
    snapshot.restore();
  } while ((*snapshot.goes_on)(status));
  _exit(0);
}

}  // namespace

void run_and_rewind(const std::function<bool(int)>& goes_on) {
  void* memory = mmap(nullptr, sizeof(Snapshot), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  give_up_unless(memory != MAP_FAILED);
  auto& snapshot = *static_cast<Snapshot*>(memory);
  snapshot.goes_on = &goes_on;
  Context lender = make_context(snapshot.stack.end(), lend_memory, &snapshot);
  weft_switch(&snapshot.program, &lender.stack_pointer);
}

}  // namespace weft::explore
