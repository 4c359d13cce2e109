#include "checks.cpp"  // NOLINT(bugprone-suspicious-include): these checks extend those

CHECK("settle works from any place of any heap") {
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
  Timer* timers[26];
  for (int i = 0; i < 26; ++i) timers[i] = &new_timer(static_cast<char>('A' + i));
  std::vector<std::pair<Nanos, char>> asleep;  // in the order in which they should wake
  for (Nanos time = 0; time < 600; time += draw(0, 6)) {
    for (int changes = draw(0, 6); changes > 0; --changes) {
      Timer& timer = *timers[draw(0, 25)];
      const char letter = static_cast<char>(timer.thread.id);
      queue.cancel(timer);
      std::erase_if(asleep, [&](const auto& each) { return each.second == letter; });
      if (draw(0, 3) == 0) continue;
      const Nanos deadline = set(timer, time + draw(0, 30)).due.deadline;
      auto place = asleep.begin();
      while (place != asleep.end() && place->first <= deadline) ++place;
      asleep.insert(place, {deadline, letter});
    }
    std::string due;
    for (; !asleep.empty() && asleep[0].first <= time; asleep.erase(asleep.begin())) {
      due += asleep[0].second;
    }
    expect_woken(time, due.c_str(), "after timers were set and cancelled at random");
  }
}
