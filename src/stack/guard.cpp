#include <weft/stack/guard.hpp>

#include <sys/mman.h>
#include <unistd.h>

#include <weft/context/checkers.hpp>

namespace weft {
namespace {

// MADV_GUARD_INSTALL (Linux 6.13) and MADV_POPULATE_READ, which older headers lack.
constexpr int advice_guard = 102;
constexpr int advice_read = 22;

// An emulator may accept advice that it ignores, so try it and see whether the page is guarded.
bool guard_advice_works() {
  if (checkers::under_valgrind()) return false;  // it would walk into guards it cannot see
  void* page = mmap(nullptr, page_size(), PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) return false;
  const bool works = madvise(page, page_size(), advice_guard) == 0 &&
                     madvise(page, page_size(), advice_read) != 0 && errno == EFAULT;
  munmap(page, page_size());
  return works;
}

}  // namespace

std::size_t page_size() {
  static const std::size_t size = sysconf(_SC_PAGESIZE);
  return size;
}

// mprotect works everywhere, but splits the mapping in two each time, and a process may have only
// some 65,000 mappings. The advice marks the pages and splits nothing.
Status install_guard(std::byte* start, std::size_t size) {
  static const bool by_advice = guard_advice_works();
  if (by_advice && madvise(start, size, advice_guard) == 0) return {};
  if (mprotect(start, size, PROT_NONE) == 0) return {};
  return Error{errno};
}

}  // namespace weft
