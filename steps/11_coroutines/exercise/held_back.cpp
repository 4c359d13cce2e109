#include "checks.cpp"  // NOLINT(bugprone-suspicious-include): these checks extend those

CHECK("frames of any size come back") {
  SharedThread& thread = new_thread();
  for (int round = 0; round < 12; ++round) {
    const int live = 16 * draw(4, stack_bytes / 16);
    stop_and_copy(thread, live);

    bring_back(thread, live);
  }
}

CHECK("threads take turns in any order") {
  SharedThread* threads[] = {&new_thread(), &new_thread(), &new_thread(), &new_thread()};
  for (int turn = 1; turn <= 40; ++turn) {
    SharedThread& next = *threads[draw(0, 3)];
    if (stack.occupant == &next) continue;
    const bool has_run = next.has_frames();
    move_in(next, "threads take turns");
    expect(!has_run || holds_frames_of(next),
           "at turn %d, a thread's frames are not those that it last stopped with: every occupant "
           "must be evicted, and every newcomer that has run copied in, each time",
           turn);
    stop(next, 16 * draw(4, 200));
  }
}
