// The mapping before the record, a search instead of bit counting, and no stagger.
Result<Slab*> Slab::map(std::size_t size) {
  const std::size_t pair = guard_size + size;
  int pairs = (16 << 20) / pair;
  if (pairs < 1) pairs = 1;
  if (pairs > 64) pairs = 64;
  void* start =
      mmap(nullptr, pairs * pair, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) return Error{errno};
  Slab* made = new Slab;
  made->base = static_cast<std::byte*>(start);
  made->size = size;
  made->count = pairs;
  return made;
}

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
