#include "checks.cpp"  // NOLINT(bugprone-suspicious-include): these checks extend those

CHECK("any buffer can be restored at any time, with any value") {
  Subject* const threads[] = {&a, &b, &c};
  for (Subject* thread : threads) save(*thread);
  for (int turn = 0, from = 0; turn < 50; ++turn) {
    const int to = (from + draw(1, 2)) % 3;
    const int value = draw(-100, 100) * (1 << draw(0, 24));
    if (draw(0, 2) == 0) save(*threads[from]);
    if (draw(0, 2) == 0) {
      restore(*threads[from], *threads[to]);
    } else {
      restore_with(*threads[from], *threads[to], value);
    }
    from = to;
  }
}
