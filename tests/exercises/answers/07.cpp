// A branch for each case.
void take_idle_turn() {
  const Nanos deadline = sleep_queue->next_deadline();
  if (has_work()) {
    wait_until(0);
  } else if (deadline != never || awaits_events()) {
    wait_until(deadline);
  } else {
    idle.standstill();
  }
  idle.last_turn = now();
  wake_all(idle.nappers, Cause::timer);
  sleep_queue->wake_due(now());
}
