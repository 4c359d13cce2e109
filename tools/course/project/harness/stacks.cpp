#include <stacks.hpp>

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include <kernel_check.hpp>

namespace check {
namespace {

const std::size_t page = sysconf(_SC_PAGESIZE);

char* page_of(char* place) { return place - reinterpret_cast<std::uintptr_t>(place) % page; }

// Sends the byte through a pipe and back. Where a thread would crash, Linux only says EFAULT.
bool is_writable(char* place) {
  static int ends[2];
  static const bool opened = pipe(ends) == 0;
  if (!opened || write(ends[1], place, 1) != 1) return false;
  if (read(ends[0], place, 1) == 1) return true;
  char unread = 0;
  expect(read(ends[0], &unread, 1) == 1, "the check has lost its pipe");
  return false;
}

void expect_not_standing_on(void* start, std::size_t size, const char* function) {
  const char* low = static_cast<char*>(start);
  const char* here = stack_here();
  expect(here < low || here >= low + size,
         "a thread gave %s the stack that it stands on: it needs that until its last switch",
         function);
}

}  // namespace

char* stack_here() { return static_cast<char*>(__builtin_frame_address(0)); }

std::size_t writable_below(char* place, std::size_t most) {
  char* low = page_of(place);
  while (static_cast<std::size_t>(place - low) < most && is_writable(low - page)) low -= page;
  return place - low;
}

bool is_mapped(char* place) { return msync(page_of(place), page, MS_ASYNC) == 0; }

void expect_given_back(const std::set<char*>& stacks, const char* threads) {
  std::set<char*> kept;  // by page, since a pool may start each thread at another offset
  for (char* stack : stacks) {
    if (is_writable(stack)) kept.insert(page_of(stack));
  }
  expect(kept.size() <= 200,
         "stacks leak: after 1,000 threads %s, %zu are neither freed nor reused", threads,
         kept.size());
}

}  // namespace check

// Every check is linked with these, so the mistake is named wherever it is first made.
// NOLINTBEGIN(bugprone-reserved-identifier): the linker fixes these names
extern "C" {
int __real_munmap(void* start, std::size_t size);
void __real_free(void* start);

int __wrap_munmap(void* start, std::size_t size) {
  check::expect_not_standing_on(start, size, "munmap");
  return __real_munmap(start, size);
}

void __wrap_free(void* start) {
  check::expect_not_standing_on(start, malloc_usable_size(start), "free");
  __real_free(start);
}
}
// NOLINTEND(bugprone-reserved-identifier)
