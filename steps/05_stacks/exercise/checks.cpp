#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdint>

#include <check.hpp>
#include <weft/stack/guard.hpp>
#include <weft/stack/slab.hpp>

using namespace check;
using namespace weft;

namespace {

constexpr std::size_t stack_size = 128 << 10;
bool guards_fail = false;
int mmap_error = 0;

struct {
  int calls, protection, flags;
  void* start;
  std::size_t bytes;
} mapped;

long unless_guards_fail(long number, void* start, std::size_t size, int how) {
  if (!guards_fail) return syscall(number, start, size, how);
  errno = ENOMEM;
  return -1;
}

bool faults(std::byte* address) {
  static volatile std::byte* target;
  target = address;
  return crash_of([] { [[maybe_unused]] const std::byte seen = *target; }) != nullptr;
}

Stack& take(Slab& slab) {
  const Result<Stack*> stack = slab.take();
  expect(bool(stack), "take fails with \"%s\" although the slab has room",
         stack.error().message().c_str());
  expect(*stack != nullptr, "take returns no stack and no error; a Status is true on success");
  expect(*stack >= slab.stacks.begin() && *stack < slab.stacks.end(),
         "take must return one of the slab's own `stacks`");
  return **stack;
}

Slab& new_slab(std::size_t size = stack_size) {
  guard_advice_works();  // its first call maps a page
  mapped = {};
  const Result<Slab*> made = Slab::map(size);
  expect(bool(made), "map fails with \"%s\"", made.error().message().c_str());
  expect(*made != nullptr, "map returns no slab and no error");
  Slab& slab = **made;
  expect(mapped.calls == 1, "map calls mmap %d times instead of once", mapped.calls);
  expect(mapped.start != MAP_FAILED, "mmap failed, and map did not return its error");
  expect(slab.base == mapped.start, "`base` is not the start of the mapping");
  expect(slab.size == size, "the slab's `size` is %zu instead of %zu", slab.size, size);
  const int fit =
      static_cast<int>(std::clamp<std::size_t>((16 << 20) / (guard_size + size), 1, 64));
  expect(slab.count == fit, "for stacks of %zu KiB, `count` is %d instead of %d", size >> 10,
         slab.count, fit);
  expect(mapped.bytes != fit * size,
         "the mapping has room for the stacks alone: each needs `guard_size` more, for its guard");
  expect(mapped.bytes == fit * (guard_size + size),
         "the mapping has %zu KiB, but %d stacks and their guards take %zu KiB", mapped.bytes >> 10,
         fit, fit * (guard_size + size) >> 10);
  expect(mapped.protection == (PROT_READ | PROT_WRITE),
         "the mapping is not for reading and writing, and nothing else");
  expect((mapped.flags & MAP_TYPE) == MAP_PRIVATE, "the mapping is not MAP_PRIVATE");
  expect(!(mapped.flags & MAP_POPULATE), "MAP_POPULATE gives every page memory at once");
  return slab;
}

void check_bounds(const Slab& slab, const Stack& stack) {
  expect(stack.low || stack.high || stack.size || stack.slab,
         "the record that take returns is still all zeros: fill in the one in `stacks`, through a "
         "pointer or a Stack&, since a plain Stack is a copy");
  expect(stack.low && stack.high, "the stack has no memory: `low` and `high` are not set");
  expect(stack.low < stack.high, "`low` is above `high`: a stack grows down from `high`");
  const std::byte* end = slab.base + slab.count * (guard_size + slab.size);
  expect(stack.low >= slab.base && stack.high <= end, "the stack lies outside the slab's mapping");
  const std::size_t room = stack.high - stack.low;
  expect(room + 4096 >= slab.size && room <= slab.size, "the stack holds %zu bytes instead of %zu",
         room, slab.size);
  const std::size_t excess = reinterpret_cast<std::uintptr_t>(stack.high) % 16;
  expect(excess == 0, "the top of the stack is misaligned by %zu", excess);
  expect(stack.size == slab.size, "the stack's `size` is %zu instead of %zu", stack.size,
         slab.size);
  expect(stack.slab == &slab, "`slab` is not set, so the stack could never be given back");
}

void check_guard(const Slab& slab, const Stack& stack) {
  const bool guarded = stack.low > slab.base && faults(stack.low - 1);
  expect(guarded || stack.low + slab.size >= slab.base + mapped.bytes ||
             !faults(stack.low + slab.size),
         "the guard is above the stack, but a stack overflows downwards");
  expect(guarded, "there is no guard just below the stack: an overflow would go unnoticed");
  std::size_t depth = 0;
  while (depth < guard_size && stack.low - depth > slab.base && faults(stack.low - depth - 1)) {
    depth += page_size();
  }
  expect(depth == guard_size, "the guard is only %zu KiB: a large frame could step over it",
         depth >> 10);
}

void check_bits(const char* name, std::uint64_t bits, int stacks) {
  expect(std::popcount(bits) == stacks, "`%s` has %d bits set after %d stacks were taken%s", name,
         std::popcount(bits), stacks,
         stacks == 32 || stacks == 33 ? ": is it done in 32 bits? A plain 1 << n is an int" : "");
}

void check_bits_kept(const char* name, std::uint64_t before, std::uint64_t after) {
  expect((before & ~after) == 0,
         "take clears the bit of another stack in `%s`: add the new bit to those that are there",
         name);
}

void check_usable(const Stack& stack) {
  for (std::byte* page = stack.low; page < stack.high; page += page_size()) {
    expect(!faults(page), "a guard covers part of the stack itself, %td bytes above `low`",
           page - stack.low);
  }
}

}  // namespace

// These take the place of libc's, so that a check can watch them and make them fail.
extern "C" void* mmap(void* start, std::size_t bytes, int protection, int flags, int file,
                      off_t offset) noexcept {
  errno = mmap_error;
  const long result =
      mmap_error ? -1 : syscall(SYS_mmap, start, bytes, protection, flags, file, offset);
  mapped = {mapped.calls + 1, protection, flags, std::bit_cast<void*>(result), bytes};
  return mapped.start;
}
extern "C" int mprotect(void* start, std::size_t size, int how) noexcept {
  return static_cast<int>(unless_guards_fail(SYS_mprotect, start, size, how));
}
extern "C" int madvise(void* start, std::size_t size, int how) noexcept {
  return static_cast<int>(unless_guards_fail(SYS_madvise, start, size, how));
}

CHECK("a slab is one mapping, with room for its stacks and their guards") {
  for (const std::size_t size : {stack_size, 8 * stack_size, 256 * stack_size}) new_slab(size);
}

CHECK("a slab that cannot be mapped is refused") {
  new_slab();
  mmap_error = EAGAIN;
  const Result<Slab*> slab = Slab::map(stack_size);
  expect(!slab, "mmap returned MAP_FAILED, and map returned a slab all the same");
  expect(slab.error().code == EAGAIN, "mmap's errno was not passed on");
}

CHECK("a stack has memory of the right size") {
  Slab& slab = new_slab();
  const Stack& stack = take(slab);
  check_bounds(slab, stack);
  check_usable(stack);
  expect(slab.in_use == 1, "`in_use` is %d after one stack was taken", slab.in_use);
  expect(slab.taken == std::uint64_t{1} << (&stack - slab.stacks.data()),
         "`taken` is not just the bit of the stack that was taken");
}

CHECK("it has a guard below it") {
  Slab& slab = new_slab();
  check_guard(slab, take(slab));
}

CHECK("every stack of a slab has its own memory and its own guard") {
  Slab& slab = new_slab();
  const Stack* taken[64];
  for (int i = 0; i < slab.count; ++i) {
    const std::uint64_t taken_before = slab.taken, touched_before = slab.touched;
    taken[i] = &take(slab);
    check_bounds(slab, *taken[i]);
    for (int earlier = 0; earlier < i; ++earlier) {
      expect(taken[earlier] != taken[i], "the same stack was handed out twice");
      expect(taken[earlier]->high <= taken[i]->low || taken[i]->high <= taken[earlier]->low,
             "stacks %d and %d overlap", earlier, i);
    }
    check_bits_kept("taken", taken_before, slab.taken);
    check_bits_kept("touched", touched_before, slab.touched);
    check_bits("taken", slab.taken, i + 1);
    check_bits("touched", slab.touched, i + 1);
  }
  expect(slab.full(), "`in_use` is %d after %d stacks were taken", slab.in_use, slab.count);
  for (int i = 0; i < slab.count; ++i) {
    check_usable(*taken[i]);
    check_guard(slab, *taken[i]);
  }
}

CHECK("a stack that was put back is used again") {
  Slab& slab = new_slab();
  for (int i = 0; i < slab.count; ++i) take(slab);
  slab.put_back(slab.stacks[5]);
  guards_fail = true;
  const Result<Stack*> again = slab.take();
  expect(!again || *again != &slab.stacks[slab.count - 1],
         "take hands out the last stack, which is in use, when only stack 5 is free: stacks come "
         "back in any order, so only `taken` says which are free, not `in_use`");
  expect(bool(again), "a used stack is guarded a second time: that is a system call wasted");
  expect(*again == &slab.stacks[5], "take did not find the one free stack");
  expect(slab.touched == slab.taken, "`touched` is not kept, so used pages are never given back");
  expect(slab.full(), "a stack that is used again is not counted in `in_use`");
}

CHECK("a stack that cannot be guarded is refused") {
  Slab& slab = new_slab();
  guards_fail = true;
  const Result<Stack*> stack = slab.take();
  expect(!stack, "install_guard failed, and the stack was handed out with no guard");
  expect(stack.error().code == ENOMEM, "install_guard's error was not passed on");
  expect(slab.in_use == 0 && slab.taken == 0, "a stack that was refused still counts as taken");
  guards_fail = false;
  const Stack& next = take(slab);
  expect(next.low && faults(next.low - 1),
         "after install_guard has failed, the next take skips the guard: the stack was marked as "
         "used before its guard was made");
  check_guard(slab, next);
}
