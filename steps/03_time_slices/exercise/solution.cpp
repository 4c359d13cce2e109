void on_tick(int) {
  const int saved_errno = errno;
  yield();
  errno = saved_errno;
}

void thread_main(void*) {
  allow_ticks(true);
  functions[current]();
  allow_ticks(false);
  trace::record(trace::Kind::exit, current);
  alive[current] = false;
  yield();
}

void deposit_safely() {
  const bool allowed = allow_ticks(false);
  deposit();
  allow_ticks(allowed);
}

// A yield lets the others in, so a critical section begins afresh after each, with a new look.
void withdraw(int amount) {
  const bool allowed = allow_ticks(false);
  while (balance < amount) yield();
  do_paperwork();
  balance = balance - amount;
  allow_ticks(allowed);
}
