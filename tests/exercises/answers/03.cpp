// A flag puts the tick off, so a critical section makes no system call unless one came.
volatile bool in_section, tick_came;

void on_tick(int) {
  tick_came = in_section;
  if (in_section) return;
  const int mine = errno;
  yield();
  errno = mine;
}

void thread_main(void*) {
  allow_ticks(true);
  functions[current]();
  allow_ticks(false);
  alive[current] = false;
  yield();
}

void deposit_safely() {
  in_section = true;
  deposit();
  in_section = false;
  if (tick_came) raise(SIGALRM);
}

void withdraw(int amount) {
  const bool before = allow_ticks(false);
  while (balance < amount) yield();
  const int left = balance - amount;
  do_paperwork();
  balance = left;
  allow_ticks(before);
}
