#include <weft/stack/slab.hpp>

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <memory>

#include <weft/stack/guard.hpp>

namespace weft {

Result<Slab*> Slab::map(std::size_t size) {
  constexpr std::size_t most_bytes = std::size_t{16} << 20;
  std::unique_ptr<Slab> slab(new (std::nothrow) Slab);
  if (!slab) return Error{ENOMEM};
  slab->size = size;
  slab->count = static_cast<int>(std::clamp<std::size_t>(most_bytes / (guard_size + size), 1, 64));

  // This takes only addresses. The system supplies each page when it is first touched.
  const std::size_t bytes = slab->count * (guard_size + size);
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED) return Error{errno};
  madvise(memory, bytes, MADV_NOHUGEPAGE);  // or one touch could cost two megabytes
  slab->base = static_cast<std::byte*>(memory);
  return slab.release();
}

Slab::~Slab() {
  if (base) munmap(base, count * (guard_size + size));
}

void Slab::prepare_all() {
  std::array<iovec, 64> guards{}, top_pages{};
  for (int i = 0; i < count; ++i) {
    std::byte* guard = base + i * (guard_size + size);
    guards[i] = {guard, guard_size};
    top_pages[i] = {guard + guard_size + size - page_size(), page_size()};
  }
  all_guarded = install_guards(std::span(guards).first(count));
  if (all_guarded) fetch_pages(std::span(top_pages).first(count));
}

Result<Stack*> Slab::take() {
  const std::size_t index = std::countr_one(taken);
  Stack& stack = stacks[index];
  if (!stack.slab) {
    std::byte* guard = base + index * (guard_size + size);
    const Status guarded = all_guarded ? Status{} : install_guard(guard, guard_size);
    if (!guarded) return guarded.error();
    // The cache files memory by its low address bits. If every stack began at the end of a page,
    // all the busiest bytes would compete for the same few places in it.
    const std::size_t stagger = index % 16 * 192;
    std::byte* low = guard + guard_size;
    stack = {.low = low, .high = low + size - stagger, .size = size, .slab = this};
  }
  taken |= std::uint64_t{1} << index;
  touched |= taken;
  ++in_use;
  return &stack;
}

void Slab::put_back(Stack& stack) {
  taken &= ~(std::uint64_t{1} << (&stack - stacks.data()));
  --in_use;
}

void Slab::drop_unused_pages() {
  for (std::uint64_t unused = touched & ~taken; unused != 0; unused &= unused - 1) {
    madvise(stacks[std::countr_zero(unused)].low, size, MADV_DONTNEED);
  }
  touched = taken;
}

}  // namespace weft
