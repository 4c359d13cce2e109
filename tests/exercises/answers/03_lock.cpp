// A lock: ticks may interrupt a deposit, but no other thread starts one meanwhile.
volatile bool locked;

void on_tick(int) {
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
  const bool allowed = allow_ticks(false);
  while (locked) yield();
  locked = true;
  allow_ticks(allowed);
  deposit();
  locked = false;
}

void withdraw(int amount) {
  const bool allowed = allow_ticks(false);
  while (locked || balance < amount) yield();
  locked = true;
  allow_ticks(allowed);
  do_paperwork();
  balance = balance - amount;
  locked = false;
}
