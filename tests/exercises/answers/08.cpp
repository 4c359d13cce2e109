// The owner is set before the wake.
static void hand_over(WaitQueue& waiters) {
  waiters.owner = 0;
  if (waiters.empty()) return;
  Thread& next = *waiters.first;
  waiters.owner = next.id;
  wake(next);
}
