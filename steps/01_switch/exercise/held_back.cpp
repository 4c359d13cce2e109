#include "checks.cpp"  // NOLINT(bugprone-suspicious-include): these checks extend those

CHECK("threads keep their registers and float modes in any order of switches") {
  Subject* const threads[] = {&a, &b, &c};
  constexpr int roundings[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  int rounding_of[3] = {};
  for (Subject* thread : threads) switch_between(*thread, *thread);
  for (int& rounding : rounding_of) rounding = std::fegetround();

  for (int turn = 0, from = 0; turn < 50; ++turn) {
    const int to = draw(0, 2);
    rounding_of[from] = roundings[draw(0, 3)];
    std::fesetround(rounding_of[from]);
    switch_between(*threads[from], *threads[to]);
    expect(std::fegetround() == rounding_of[to],
           "a thread comes back with another float mode than it left with: each must get it from "
           "its own frame, at every switch");
    from = to;
  }
}
