#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>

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

// The last call that could make a guard.
struct {
  int calls;
  std::byte* start;
  std::size_t bytes;
  int error;
} guarding;

long unless_guards_fail(long number, void* start, std::size_t size, int how) {
  if (!guards_fail) {
    const long result = syscall(number, start, size, how);
    if (number == SYS_mprotect || how > MADV_COLD) {  // the advice to guard is newer than that
      guarding = {guarding.calls + 1, static_cast<std::byte*>(start), size, result ? errno : 0};
    }
    return result;
  }
  errno = EACCES;
  return -1;
}

bool faults(std::byte* address) {
  static volatile std::byte* target;
  target = address;
  return crash_of([] { [[maybe_unused]] const std::byte seen = *target; }) != nullptr;
}

long number_of(const Slab& slab, const Stack* stack) { return stack - slab.stacks.data(); }

const char* in_32_bits(long number) {
  return number == 31 || number == 32
             ? ". The stacks before it passed, but a slab has up to 64, and an int has only 32 bits"
             : "";
}

void check_bits(const char* name, std::uint64_t before, std::uint64_t after, long number) {
  const std::uint64_t own = std::uint64_t{1} << number;
  expect((before & ~after) == 0 || (before & ~after) == own,
         "take clears the bit of another stack in `%s`: the bits that are there must stay set",
         name);
  expect(after != before || (before & own),
         "take does not set the bit of stack %ld in `%s`: every take must set bit n for stack n, "
         "in both `taken` and `touched`%s",
         number, name, in_32_bits(number));
  expect(after == (before | own),
         "taking stack %ld changes `%s` from %#lx to %#lx, but must set just its own bit, which is "
         "1 shifted left by its number%s",
         number, name, before, after, in_32_bits(number));
}

Stack& take(Slab& slab) {
  const std::uint64_t taken = slab.taken, touched = slab.touched;
  const int in_use = slab.in_use;
  guarding = {};
  expecting("take finds a stack whose bit in `taken` is clear, and returns it");
  if_it_ends_in(Trouble::loop,
                "take's search for a free stack never ends, although one has a clear bit in "
                "`taken`: it must reach each of that mask's 64 bits");
  const Result<Stack*> stack = slab.take();
  expect(stack || guarding.start < slab.base + slab.count * (guard_size + slab.size),
         "take tries to guard memory past the last of the slab's %d pairs: it must choose a free "
         "stack below `count`, whose guard is n * (guard_size + size) bytes from `base`",
         slab.count);
  expect(stack || !guarding.error,
         "install_guard refuses the range that take gives it, %td bytes from `base` and %zu long: "
         "the guard of stack n is the `guard_size` bytes at the start of pair n",
         guarding.start - slab.base, guarding.bytes);
  expect(bool(stack),
         "take fails with %s although the slab has a free stack, one whose bit in `taken` is clear "
         "(`taken` is %#lx)%s",
         error_name(stack.error().code), taken, in_32_bits(std::countr_one(taken)));
  expect(
      *stack != nullptr,
      "take returns no stack and no error, %s it has marked one in `taken`: unless install_guard "
      "fails, it must go on to return the address of the record in `stacks`, not that of a copy",
      slab.taken == taken ? "before" : "after");
  const long number = number_of(slab, *stack);
  expect(number >= 0 && number <= 64,
         "take returns a record that is not one of the slab's own `stacks`: put_back finds a "
         "stack's number by its place in that array");
  expect(number < slab.count,
         "take returns stack %ld of only %d, although one is free: it must choose one below "
         "`count` whose bit in `taken` is clear%s",
         number, slab.count, in_32_bits(std::countr_one(taken)));
  expect(!(taken >> number & 1),
         "take hands out stack %ld, which is in use: it must choose one whose bit in `taken` is "
         "clear%s",
         number, in_32_bits(std::countr_one(taken)));
  check_bits("taken", taken, slab.taken, number);
  check_bits("touched", touched, slab.touched, number);
  expect(slab.in_use == in_use + 1,
         "take changes `in_use` from %d to %d, but every take must add one: that is how the pool "
         "knows that a slab is full",
         in_use, slab.in_use);
  return **stack;
}

void check_mmap_call() {
  expect(mapped.calls == 1,
         "map calls mmap %d times: the slab is one mapping, for all its stacks and guards",
         mapped.calls);
  expect(mapped.flags & MAP_ANONYMOUS,
         "mmap is not given MAP_ANONYMOUS, so it looks for a file to map");
  expect((mapped.flags & MAP_TYPE) == MAP_PRIVATE,
         "the mapping is not MAP_PRIVATE, so it fails, or a forked child would share its parent's "
         "stacks");
  expect(mapped.protection == (PROT_READ | PROT_WRITE),
         "the mapping is not for reading and writing, and nothing else: a stack needs PROT_READ | "
         "PROT_WRITE, and the guards are made later");
  expect(!(mapped.flags & MAP_POPULATE),
         "MAP_POPULATE gives every page memory at once, but a page must get it only when it is "
         "touched");
  expect(!(mapped.flags & MAP_FIXED),
         "MAP_FIXED demands one address, but Linux must choose where the slab goes");
}

Slab& new_slab(std::size_t size = stack_size) {
  guard_advice_works();  // its first call maps a page
  mapped = {}, guarding = {};
  expecting("map makes a Slab with `new`, maps its memory, and returns it");
  errno = ENOMEM;  // left by some earlier call
  const Result<Slab*> made = Slab::map(size);
  const int fit =
      static_cast<int>(std::clamp<std::size_t>((16 << 20) / (guard_size + size), 1, 64));
  expect(made || mapped.calls > 0,
         "map fails with %s for stacks of %zu KiB, without having called mmap: every size gets a "
         "slab, of at least 1 stack",
         error_name(made.error().code), size >> 10);
  check_mmap_call();
  expect(mapped.bytes != 0 || fit > 1,
         "mmap is asked for 0 bytes when no pair fits in 16 MiB: the mapping must hold at least 1 "
         "pair");
  expect(mapped.bytes != 0,
         "mmap is asked for 0 bytes: its length must be that of all the slab's pairs of a guard "
         "and a stack");
  expect(mapped.start != MAP_FAILED,
         "mmap refuses what map asks for: %zu bytes, at an address of Linux's choice, with no file "
         "(-1) and an offset of 0",
         mapped.bytes);
  expect(made && *made,
         "mmap succeeded, but map returns no slab: only a result of MAP_FAILED is a failure, and "
         "on success it returns the pointer that `new` gave");
  Slab& slab = **made;
  expect(slab.base == mapped.start,
         "`base` is not set to the start of the mapping, which is what mmap returned");
  expect(slab.size == size,
         "the slab's `size` is %zu instead of %zu: it must be set to the size of one stack, "
         "without its guard",
         slab.size, size);
  expect(slab.count == fit,
         "for stacks of %zu KiB, `count` is %d instead of %d: it must be how many whole pairs of a "
         "guard and a stack fit in 16 MiB (16 << 20 bytes), but at least 1 and at most 64",
         size >> 10, slab.count, fit);
  expect(mapped.bytes != fit * size,
         "the mapping has room for the stacks alone: each needs `guard_size` more, for its guard");
  expect(mapped.bytes == fit * (guard_size + size),
         "the mapping has %zu KiB, but %d stacks and their guards take %zu KiB: its length must be "
         "exactly `count` pairs, each of `guard_size` + `size`",
         mapped.bytes >> 10, fit, fit * (guard_size + size) >> 10);
  expect(guarding.calls == 0,
         "map makes a guard, but a stack is guarded only by take, the first time that it is taken");
  expect(slab.in_use == 0 && slab.taken == 0 && slab.touched == 0,
         "a new slab has stacks counted in `in_use`, `taken` or `touched`: all are free, so those "
         "stay 0");
  return slab;
}

void check_bounds(const Slab& slab, const Stack& stack) {
  expect(stack.low || stack.slab || guarding.calls > 0,
         "take neither guards a stack nor fills in its record, although it has never been taken "
         "before: such a stack is one whose own record is still all zeros");
  expect(stack.low || stack.high || stack.size || stack.slab,
         "the record that take returns is still all zeros: the one in `stacks` that it returns "
         "must be filled in, not a copy or another");
  expect(stack.low && stack.high, "take does not set the stack's `%s`", stack.low ? "high" : "low");
  expect(
      stack.low < stack.high,
      "`low` is not below `high`: `low` is the stack's first byte, and it grows down from `high`");
  const long number = number_of(slab, &stack);
  const std::size_t offset = stack.low - slab.base, pair = guard_size + slab.size;
  expect(number == 0 || offset != number * slab.size + guard_size,
         "stack %ld begins only %ld times `size` after stack 0, so a guard covers part of the "
         "stack before it: each pair takes `guard_size` + `size`",
         number, number);
  expect(offset != number * pair || !faults(stack.low),
         "the stack's `low` is the start of its pair, so its guard covers part of the stack: it "
         "begins `guard_size` further up");
  expect(offset != number * pair || !faults(stack.low + slab.size),
         "the guard is above the stack, but a stack overflows downwards: each pair is the guard "
         "first, then the stack");
  expect(offset != number * pair,
         "the stack's `low` is the start of its pair, which leaves no room for a guard below it");
  expect(number == 0 || offset != guard_size,
         "stack %ld has the same memory as stack 0: its place must depend on its number", number);

  expect(offset == number * pair + guard_size,
         "`low` of stack %ld is %td bytes from `base`, not %zu: stack n is in pair n, which begins "
         "n * (guard_size + size) bytes from `base`, with its guard first",
         number, stack.low - slab.base, number * pair + guard_size);
  const std::size_t room = stack.high - stack.low;
  expect(room + guard_size != slab.size,
         "the stack is `guard_size` too small: the slab's `size` does not include the guard, so "
         "`high` is that much above `low`");
  expect(room + 4096 >= slab.size && room <= slab.size,
         "`high` is %zu bytes above `low`, but must be the slab's `size`, %zu, above it, or at "
         "most 4 KiB less",
         room, slab.size);
  const std::size_t excess = reinterpret_cast<std::uintptr_t>(stack.high) % 16;
  expect(excess == 0,
         "the top of the stack is misaligned by %zu: `high` is just past the last byte, and must "
         "be a multiple of 16",
         excess);
  expect(
      stack.size == slab.size,
      "the stack's `size` is %zu instead of %zu: take must set it to the slab's, without the guard",
      stack.size, slab.size);
  expect(stack.slab == &slab,
         "the stack's `slab` is not set to this slab, so it could never be given back");
}

// Just after the stack's first take.
void check_guard(const Slab& slab, const Stack& stack) {
  const long number = number_of(slab, &stack);
  std::size_t depth = 0;
  while (depth < guard_size && faults(stack.low - depth - 1)) depth += page_size();
  if (depth == guard_size) return;
  expect(guarding.calls > 0,
         "there is no guard just below stack %ld, so an overflow would go unnoticed: take does not "
         "call install_guard, but must the first time that each stack is taken",
         number);
  expect(depth == 0,
         "the guard is only %zu KiB, and a large frame could step over it: it must cover all "
         "`guard_size` bytes below `low`",
         depth >> 10);
  expect(guarding.start < stack.high,
         "the guard is above the stack, but a stack overflows downwards");
  expect(guarding.bytes == guard_size,
         "install_guard is given %zu bytes, but a guard is `guard_size`, %zu, and must reach up to "
         "`low`",
         guarding.bytes, guard_size);
  fail(
      "the guard of stack %ld is put %td bytes from `base`, and not just below the stack: it must "
      "begin at `low` - `guard_size`, which is %td",
      number, guarding.start - slab.base, stack.low - guard_size - slab.base);
}

void check_usable(const Stack& stack) {
  for (std::byte* page = stack.low; page < stack.high; page += page_size()) {
    expect(!faults(page),
           "a guard covers part of the stack itself, %td bytes above `low`: install_guard must be "
           "given just the `guard_size` bytes below `low`",
           page - stack.low);
  }
}

}  // namespace

// These take the place of libc's, so that a check can watch them and make them fail.
extern "C" void* mmap(void* start, std::size_t bytes, int protection, int flags, int file,
                      off_t offset) noexcept {
  if (mmap_error) errno = mmap_error;
  const int lazily = flags | MAP_NORESERVE;  // so that a small machine can map the largest stack
  const long result =
      mmap_error ? -1 : syscall(SYS_mmap, start, bytes, protection, lazily, file, offset);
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
  for (const std::size_t size : {8 * stack_size, stack_size, 256 * stack_size, page_size()})
    new_slab(size);
  for (const std::size_t pair : {1 << 18, 1 << 20, 8 << 20, 16 << 20}) {  // these fit exactly
    new_slab(pair - guard_size);
    new_slab(pair - guard_size + page_size());
  }
}

CHECK("each slab is new, and has no memory yet") {
  const Slab& first = new_slab();
  unsigned char present = 0;
  for (std::size_t at = 0; at < mapped.bytes; at += page_size()) {
    expect(mincore(first.base + at, 1, &present) != 0 || !(present & 1),
           "map touches the pages of its mapping, which gives them memory: they must get it only "
           "when a thread uses them");
  }
  expect(&new_slab() != &first,
         "two calls of map return the same Slab: each needs one of its own, from `new`");
}

CHECK("a slab that cannot be mapped is refused") {
  new_slab();
  mmap_error = EAGAIN;
  expecting("map returns mmap's error before it uses the address");
  const Result<Slab*> slab = Slab::map(stack_size);
  expect(!slab || *slab,
         "mmap failed, and map returns null as a success: a failure is Error{errno}");
  expect(!slab,
         "mmap failed, and map returned a slab all the same: a result of MAP_FAILED, which is not "
         "null, must make map return an error");
  expect(slab.error().code == EAGAIN,
         "mmap's errno was not passed on: it was EAGAIN, and map returns %s",
         error_name(slab.error().code));
}

CHECK("a stack may be larger than an int can count") {
  constexpr std::size_t size = std::size_t{5} << 30;
  new_slab();
  mmap_error = ENOMEM;  // so that the machine need not have that much
  static_cast<void>(Slab::map(size));
  expect(mapped.bytes == guard_size + size,
         "for a stack of 5 GiB, mmap is asked for %zu bytes, not for one pair, %zu: sizes need all "
         "the bits of a std::size_t",
         mapped.bytes, guard_size + size);
}

CHECK("a stack has memory of the right size, and a guard below it") {
  Slab& slab = new_slab();
  const Stack& stack = take(slab);
  check_bounds(slab, stack);
  check_usable(stack);
  check_guard(slab, stack);
}

CHECK("every stack of a slab has its own memory and its own guard") {
  Slab& slab = new_slab();
  for (int i = 0; i < slab.count; ++i) {
    const Stack& stack = take(slab);
    check_bounds(slab, stack);
    check_guard(slab, stack);
  }
  for (int i = 0; i < slab.count; ++i) check_usable(slab.stacks[i]);
}

CHECK("each slab has its own stacks") {
  rule("all that take knows must be in its own slab, since there are many, of different sizes");
  for (const std::size_t size : {stack_size, 8 * stack_size, 5 * page_size()}) {
    Slab& slab = new_slab(size);
    for (int i = 0; i < 2; ++i) {
      const Stack& stack = take(slab);
      check_bounds(slab, stack);
      check_guard(slab, stack);
    }
  }
}

CHECK("the largest stack can be taken") {
  new_slab();
  void* room = mmap(nullptr, 2 * guard_size + max_stack_size, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED) return;  // this machine will not give that many addresses
  munmap(room, mapped.bytes);
  rule("a slab may have a single stack, of 2 GiB, which is more than an int can count");
  Slab& slab = new_slab(max_stack_size);
  const Stack& stack = take(slab);
  check_bounds(slab, stack);
  check_guard(slab, stack);
}

CHECK("a stack that was put back is used again") {
  Slab& slab = new_slab();
  for (int i = 0; i < slab.count; ++i) take(slab);
  slab.put_back(slab.stacks[5]);
  rule(
      "stack 5 of a full slab was put back. Stacks come back in any order, so only `taken` says "
      "which are free, not `in_use`, `touched` or a counter; and one that is used again is counted "
      "like any other");
  const Stack& again = take(slab);
  rule("");
  expect(guarding.calls == 0,
         "a used stack is guarded a second time, which is a system call wasted: its guard is still "
         "there, and its record shows that it has been taken before");
  check_bounds(slab, again);
}

CHECK("a stack whose pages went back to Linux keeps its guard") {
  Slab& slab = new_slab();
  for (int i = 0; i < slab.count; ++i) take(slab);
  slab.put_back(slab.stacks[5]);
  slab.drop_unused_pages();
  rule(
      "a stack loses its bit in `touched` when its pages go back to Linux, but keeps its guard and "
      "its record. So only the record says whether it has been taken before, and every take sets "
      "the bit");
  take(slab);
  expect(guarding.calls == 0,
         "take guards a stack a second time when its bit in `touched` is clear");
}

CHECK("any stack of any slab can be used again and again") {
  rule(
      "whichever stacks were put back, take finds one by `taken`, below `count`, and hands it out "
      "as it was the first time");
  for (const std::size_t size : {stack_size, 8 * stack_size}) {
    Slab& slab = new_slab(size);
    const auto take_again = [&] {
      const Stack& stack = take(slab);
      expect(guarding.calls == 0,
             "stack %ld is guarded a second time, with %d others in use: only its own record says "
             "whether it has been taken before",
             number_of(slab, &stack), slab.in_use - 1);
      check_bounds(slab, stack);
    };
    while (!slab.full()) take(slab);
    for (int i = 0; i < 5 * slab.count; ++i) slab.put_back(slab.stacks[i / 5]), take_again();
    for (const bool pages_go : {false, true}) {
      for (int i = 0; i < slab.count; ++i) slab.put_back(slab.stacks[i]);
      if (pages_go) slab.drop_unused_pages();
      while (!slab.full()) take_again();
    }
  }
}

CHECK("a slab that is partly used gives only its own stacks") {
  rule("stacks come back in any order, and only those below `count` exist");
  Slab& slab = new_slab(8 * stack_size);
  Stack* held = &take(slab);
  for (int i = 0; i < 70; ++i) slab.put_back(*std::exchange(held, &take(slab)));
}

CHECK("a stack that cannot be guarded is refused") {
  Slab& slab = new_slab();
  const int count = slab.count;
  guards_fail = true;
  const Result<Stack*> stack = slab.take();
  expect(!stack || *stack,
         "install_guard failed, and take returns null as a success: return the Status's error");
  expect(!stack,
         "install_guard failed, and the stack was handed out with no guard: take must return the "
         "error of that Status");
  expect(stack.error().code == EACCES,
         "install_guard's error was not passed on: it was EACCES, and take returns %s",
         error_name(stack.error().code));
  const char* changed = slab.taken     ? "taken"
                        : slab.in_use  ? "in_use"
                        : slab.touched ? "touched"
                                       : nullptr;
  if (changed)
    fail(
        "a stack that was refused still counts in `%s`, but must stay free: a take that fails must "
        "leave the slab's records as they were",
        changed);
  expect(
      msync(slab.base, mapped.bytes, MS_ASYNC) == 0,
      "a take that fails unmaps some of the slab, but the stack must stay free, for a later take");
  expect(slab.count == count,
         "a take that fails changes `count`, but the stack must stay free, for a later take");
  guards_fail = false;
  const Stack& next = take(slab);
  expect(
      next.low && faults(next.low - 1),
      "after install_guard has failed, the next take skips the guard: a stack must not count as "
      "used before its guard has been made, so a take that fails must leave its record as it was");
  check_guard(slab, next);
  check_bounds(slab, next);
}

CHECK("a refusal leaves the other stacks as they were") {
  Slab& slab = new_slab();
  take(slab);
  const std::uint64_t taken = slab.taken;
  guards_fail = true;
  expect(slab.take().error().code == EACCES && slab.taken == taken && slab.touched == taken &&
             slab.in_use == 1,
         "install_guard fails for a slab's second stack: take must return that error, and leave "
         "`taken`, `touched` and `in_use` as they were, with the first stack counted");
}
