#include "checks.cpp"  // NOLINT(bugprone-suspicious-include): these checks extend those

CHECK("stacks of any size are taken and put back in any order") {
  for (int round = 0; round < 3; ++round) {
    Slab& slab = new_slab(draw(1, 8) * guard_size);
    bool held[64] = {};
    std::uint64_t ever = 0;
    for (int move = 0; move < 150; ++move) {
      const int other = draw(0, slab.count - 1);
      if (held[other] && (slab.full() || draw(0, 1) == 0)) {
        slab.put_back(slab.stacks[other]);
        held[other] = false;
        continue;
      }
      const Stack& stack = take(slab);
      const auto index = &stack - slab.stacks.data();
      expect(index < slab.count, "take returns stack %td of only %d", index, slab.count);
      expect(!std::exchange(held[index], true), "the same stack was handed out twice");
      ever |= std::uint64_t{1} << index;
      expect(slab.touched == ever, "`touched` is not the stacks that have ever been taken");
      check_bounds(slab, stack);
      expect(stack.low == slab.base + index * (guard_size + slab.size) + guard_size,
             "`stacks[%td]` is not in pair number %td of the mapping", index, index);
      if (move % 10 == 0) check_guard(slab, stack);
    }
  }
}
