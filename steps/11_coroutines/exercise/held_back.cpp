#include "checks.cpp"  // NOLINT(bugprone-suspicious-include): these checks extend those

CHECK("frames of any size come back") {
  SharedThread& thread = new_thread();
  for (int round = 0; round < 12; ++round) {
    const int live = 16 * draw(4, stack_bytes / 16);
    stop_and_copy(thread, live);
    expect(thread.capacity == 0 || thread.capacity >= static_cast<std::size_t>(live),
           "%d bytes were copied into a buffer for %zu", live, thread.capacity);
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
           "at turn %d, a thread's frames are not those that it last stopped with", turn);
    stop(next, 16 * draw(4, 200));
  }
}
