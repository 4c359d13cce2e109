// A search instead of bit counting, and no stagger.
Result<Stack*> Slab::take() {
  int index = 0;
  while (taken >> index & 1) ++index;
  Stack& stack = stacks[index];
  if (!stack.slab) {
    std::byte* guard = base + index * (guard_size + size);
    const Status guarded = install_guard(guard, guard_size);
    if (!guarded) return guarded.error();
    stack.low = guard + guard_size;
    stack.high = stack.low + size;
    stack.size = size;
    stack.slab = this;
  }
  taken |= 1ULL << index;
  touched |= taken;
  ++in_use;
  return &stack;
}
