// Takes the place of Slab::take in src/weft/stack/slab.cpp.
//
// A slab is one mapping that starts at `base`, with room for `count` pairs of a guard
// (`guard_size` bytes) and a stack (`size` bytes).

Result<Stack*> Slab::take() {
  const std::size_t index = std::countr_one(taken);  // the first stack that is free
  Stack& stack = stacks[index];
  if (!stack.slab) {  // it has never been used
    // TODO: find pair number `index`, and make its guard with install_guard(start, bytes).
    // TODO: if that fails, return its error(). It gives a Status, which is true on success.
    // TODO: set the stack's `low`, `high`, `size` and `slab`.
  }
  taken |= std::uint64_t{1} << index;
  touched |= taken;
  ++in_use;
  return &stack;
}
