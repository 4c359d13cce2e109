#include "checks.cpp"  // NOLINT(bugprone-suspicious-include): these checks extend those

#include <set>

CHECK("a stack of any size has its record and its first frame") {
  for (int i = 0; i < 20; ++i) {
    const std::size_t size = draw(1, 600'000);
    check_layout(create(note_and_park, "A", size), size);
  }
}

CHECK("threads come and go in any order, and none is lost") {
  static int passing = 0;  // threads that are alive, and not kept
  const auto live = [](void*) -> void* {
    for (int turns = draw(0, 3); turns > 0; --turns) yield();
    passing -= !this_thread().kept;
    return nullptr;
  };
  std::set<const Stack*> stacks;
  int kept = 0;
  for (int born = 0; born < 200; ++born) {
    // NOLINTNEXTLINE(bugprone-infinite-loop): the other threads count it down
    for (const int most = draw(0, 5); passing > most;) let_them_end();
    Thread& thread = create(live, "A");
    thread.kept = draw(0, 9) == 0;
    ++(thread.kept ? kept : passing);
    stacks.insert(thread.stack);
    expect(count_all() == 1 + kept + passing,
           "scheduler.all holds %d threads instead of %d: each is admitted once, and leaves as it "
           "ends unless it is `kept`",
           count_all(), 1 + kept + passing);
    expect(static_cast<int>(stacks.size()) <= kept + 6,
           "%zu stacks have been used, for at most %d threads at a time: every ended thread must "
           "be freed, and its stack given back, before another takes its place in scheduler.ended",
           stacks.size(), kept + 6);
  }
}
