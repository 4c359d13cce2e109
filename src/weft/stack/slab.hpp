/// @file
/// A slab is one mapping cut into stacks of one size, so that many stacks share the cost of mmap
/// and munmap.
#pragma once

#include <array>
#include <cstdint>

#include <weft/stack/stack.hpp>

namespace weft {

struct [[gnu::visibility("hidden")]] Slab {
  /// Maps a slab of stacks of `size` bytes, a whole number of pages.
  static Result<Slab*> map(std::size_t size);
  ~Slab();

  [[nodiscard]] bool full() const { return in_use == count; }

  /// Guards every stack and fetches its top page, in two system calls instead of two for each.
  void prepare_all();

  /// The slab must not be full.
  Result<Stack*> take();
  void put_back(Stack & stack);
  /// Gives the system the memory of stacks that were put back. Their guards stay.
  void drop_unused_pages();

  Link<Slab> link;
  std::byte* base = nullptr;
  std::size_t size = 0;
  int count = 0, in_use = 0;
  bool all_guarded = false;
  std::uint64_t taken = 0, touched = 0;  ///< One bit for each stack.
  std::array<Stack, 64> stacks;
};

}  // namespace weft
