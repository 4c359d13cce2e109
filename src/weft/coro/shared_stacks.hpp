/// @file
/// Shared stacks: many threads take turns on a few stacks. The thread whose frames are on a stack
/// is its occupant, and stays until another needs that stack. Then it is evicted: the bytes it is
/// using are copied to a buffer that just fits them, and later back to the same addresses.
///
/// So a parked thread costs a few hundred bytes instead of a page or more. The price is the copy,
/// and one rule: nobody else may use a pointer to its locals while it is not running.
#pragma once

#include <weft/task/create.hpp>

namespace weft {

/// A set of stacks, handed to new threads in turn: `spawn({.shared = stacks}, ...)`. The stacks
/// last until this and all their threads are gone.
class SharedStacks {
 public:
  SharedStacks() = default;
  /// Makes `count` stacks of `size` bytes. Throws std::system_error where create returns an error.
  explicit SharedStacks(std::size_t count, std::size_t size = default_stack_size)
      : SharedStacks(create(count, size).value()) {}

  /// Makes `count` stacks of `size` bytes. EINVAL if `count` is 0 or `size` too large; ENOMEM.
  static Result<SharedStacks> create(std::size_t count, std::size_t size = default_stack_size);

  operator StackSharing*() const { return set_.get(); }  ///< For `Options::shared`.

 private:
  struct Disown {
    void operator()(StackSharing* set) const;
  };
  std::unique_ptr<StackSharing, Disown> set_;
};

/// Throws away the frames of a thread on a shared stack, leaving it as it was before it first ran.
void discard_frames(Thread& thread);

}  // namespace weft
