// Takes the place of take_idle_turn in src/weft/timer/idle.cpp. The idle thread calls it over and
// over, and after each turn runs whoever is runnable. It has these to work with:
//
//   has_work()                    some thread wants the processor now
//   awaits_events()               some thread waits for a descriptor (step 09)
//   sleep_queue->next_deadline()  the earliest deadline, or `never`
//   wait_until(deadline)          blocks in the OS; may return sooner; 0 only looks
//   sleep_queue->wake_due(time)   wakes every sleeper whose deadline is `time` or earlier
//   idle.standstill()             for when nothing could ever wake anybody

void take_idle_turn() {
  // TODO: decide until when to wait, and wait.

  idle.last_turn = now();
  wake_all(idle.nappers, Cause::timer);  // they slept for no time
  // TODO: wake the sleepers that are due.
}
