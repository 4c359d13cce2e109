// Takes the place of three functions in steps/03_time_slices/main.cpp, and adds a fourth.
//
// allow_ticks(true) lets ticks in and allow_ticks(false) holds them back. Both return whether
// they were let in before. yield() must be called with ticks held back.
// `balance` is volatile, so the compiler may warn of `-=` on it: write the subtraction out.

// Linux calls this on the stack of whichever thread is running, with ticks held back.
void on_tick(int) {
  // TODO: let the next thread run. The interrupted code must not notice.
}

// The outermost function of every new thread.
void thread_main(void*) {
  // TODO: which part of this may a tick interrupt?
  functions[current]();
  trace::record(trace::Kind::exit, current);
  alive[current] = false;
  yield();
}

void deposit_safely() {
  // TODO: no other thread may run between the start of this deposit and its end.
  deposit();
}

// Waits until the balance is at least `amount`, does the paperwork, and takes the money out.
void withdraw(int amount) {
  // TODO: this neither waits nor keeps the other threads out.
  do_paperwork();
  balance = balance - amount;
}
