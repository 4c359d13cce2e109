#include <weft/stack/guard.hpp>

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace weft {
namespace {

// Older headers lack MADV_GUARD_INSTALL (Linux 6.13), MADV_POPULATE_* and PIDFD_SELF.
constexpr int advice_guard = 102;
constexpr int advice_read = 22;
constexpr int advice_write = 23;
constexpr int this_process = -10000;

// An emulator may accept advice that it ignores, so try it and see whether the page is guarded.
bool try_guard_advice() {
  void* page = mmap(nullptr, page_size(), PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) return false;
  const bool works = madvise(page, page_size(), advice_guard) == 0 &&
                     madvise(page, page_size(), advice_read) != 0 && errno == EFAULT;
  munmap(page, page_size());
  return works;
}

bool advise_all(std::span<const iovec> ranges, int advice) {
  const long done =
      syscall(SYS_process_madvise, this_process, ranges.data(), ranges.size(), advice, 0);
  return static_cast<std::size_t>(done) == ranges.size() * ranges[0].iov_len;
}

}  // namespace

bool& guard_advice_works() {
  static bool works = try_guard_advice();
  return works;
}

std::size_t page_size() {
  static const std::size_t size = sysconf(_SC_PAGESIZE);
  return size;
}

// mprotect works everywhere, but splits the mapping in two each time, and a process may have only
// some 65,000 mappings. The advice marks the pages and splits nothing.
Status install_guard(std::byte* start, std::size_t size) {
  if (guard_advice_works() && madvise(start, size, advice_guard) == 0) return {};
  if (mprotect(start, size, PROT_NONE) == 0) return {};
  return Error{errno};
}

bool install_guards(std::span<const iovec> ranges) {
  return guard_advice_works() && advise_all(ranges, advice_guard);
}

void fetch_pages(std::span<const iovec> ranges) { advise_all(ranges, advice_write); }

}  // namespace weft
