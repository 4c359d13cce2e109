#include "checks.cpp"  // NOLINT(bugprone-suspicious-include): these checks extend those

CHECK("stacks of any size are taken and put back in any order") {
  rule(
      "stacks of any size come back in any order; take must choose by `taken`, and add to "
      "`touched` without clearing it");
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
      held[index] = true;
      check_bounds(slab, stack);
      if (!(ever >> index & 1)) check_guard(slab, stack);
      ever |= std::uint64_t{1} << index;
    }
  }
}
