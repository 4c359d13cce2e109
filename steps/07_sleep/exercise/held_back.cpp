#include "checks.cpp"  // NOLINT(bugprone-suspicious-include): these checks extend those

CHECK("settle works from any place of any heap") {
  hole_is_stale = true;
  for (int round = 0; round < 150; ++round) {
    std::vector<Nanos> deadlines(draw(1, 40), 20);
    for (std::size_t i = 1; i < deadlines.size(); ++i) {
      deadlines[i] = deadlines[(i - 1) / 2] + draw(0, 20);
    }
    const int hole = draw(0, static_cast<int>(deadlines.size()) - 1);
    settle(deadlines, hole, draw(1, 100));
  }
}

CHECK("timers are set, cancelled and expire in any order") {
  for (int i = 0; i < 26; ++i) new_timer(static_cast<char>('A' + i));
  for (Nanos time = 0; time < 600; time += draw(0, 6)) {
    for (int changes = draw(0, 6); changes > 0; --changes) {
      Timer& timer = *timers[draw(0, 25)];
      queue.cancel(timer);
      if (draw(0, 3) > 0) set(timer, time + draw(0, 30));
    }
    wake_due(time);
  }
}
