/// @file
/// Stacks, each with a guard below it: memory that faults when touched, so that an overflow stops
/// the program instead of overwriting a neighbour.
///
///     | guard | low ...  room to grow  <-- frames ... high | guard | low ...
#pragma once

#include <cstddef>
#include <span>

#include <weft/base/clock.hpp>
#include <weft/base/list.hpp>
#include <weft/base/result.hpp>

namespace weft {

struct Slab;

inline constexpr std::size_t default_stack_size = std::size_t{128} << 10;
inline constexpr std::size_t max_stack_size = std::size_t{2} << 30;

/// Added to each stack, to pay for its stagger and for the thread's own record.
inline constexpr std::size_t stack_overhead = 4096;

/// A guard takes addresses but no memory. Compilers for aarch64 count on one this large.
inline constexpr std::size_t guard_size = std::size_t{64} << 10;

struct Stack {
  std::byte* low = nullptr;
  std::byte* high = nullptr;
  std::size_t size = 0;  ///< Of the whole pages from `low` up; `high` is in the last one.
  Slab* slab = nullptr;  ///< The mapping that it is part of.
  Link<Stack> link{};    ///< Its place in the pool, while it is there.
  int round = 0;         ///< When it went there.

  [[nodiscard]] std::span<std::byte> memory() const { return {low, high}; }
  [[nodiscard]] bool contains(const void* address) const {
    return address >= low && address < high;
  }
  [[nodiscard]] bool guard_contains(const void* address) const {
    return low && address >= low - guard_size && address < low;
  }
};

/// A stack with room for at least `size` bytes; a recently released one if there is one.
/// EINVAL past max_stack_size. ENOMEM if the system has no memory, or no mappings (before
/// Linux 6.13 each guard takes one, and vm.max_map_count limits them).
Result<Stack*> acquire_stack(std::size_t size);

/// Gives a stack back. Nothing may be running on it.
void release_stack(Stack& stack);

/// Returns to the system the stacks that have lain in the pool for a second, if there are many.
/// The result is how soon to call this again, or `never`.
Nanos trim_pool();
/// Returns them all.
void empty_pool();

}  // namespace weft
