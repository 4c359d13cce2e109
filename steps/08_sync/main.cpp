// Step 08: mutexes, conditions, join, interrupts and keys. A day at a small bank.
//
//   step08        three tellers pay in, a saver waits for the money, a guard waits to go home
//   step08 race   the tellers alone, with no mutex
//   step08 keys   a value for each thread
#include <cstdio>
#include <string_view>

#include <weft/sync/condition.hpp>
#include <weft/sync/mutex.hpp>
#include <weft/task/keys.hpp>
#include <weft/task/task.hpp>

using namespace std::chrono_literals;

int balance = 0;
weft::Mutex ledger;
weft::Condition balance_changed;

const weft::Clock::time_point start = weft::Clock::now();

void say(const char* what) {
  std::printf("%2d ms  %-5s  balance %2d  %s\n",
              static_cast<int>((weft::Clock::now() - start) / 1ms),
              weft::name_of(weft::this_thread()), balance, what);
}

int pay_in() {
  const int before = balance;
  weft::sleep_for(10ms);  // as if it wrote to a disk
  balance = before + 10;
  say("paid in 10");
  return balance;
}

int teller() {
  const weft::Lock lock(ledger);
  const int after = pay_in();
  balance_changed.signal();
  return after;
}

void saver() {
  while (balance < 20) {
    say("not enough yet");
    balance_changed.wait();
  }
  say("enough");
}

void guard() {
  const weft::Status slept = weft::sleep_for(8h);
  say(slept.interrupted() ? "sent home early" : "slept all day");
}

void bank() {
  weft::Task guarding = weft::spawn("guard", guard);
  const weft::Task saving = weft::spawn("saver", saver);
  weft::Task ann = weft::spawn("ann", teller);
  weft::Task bob = weft::spawn("bob", teller);
  weft::Task cy = weft::spawn("cy", teller);

  const int last = cy.join();
  const int first = ann.join();  // a zombie by now
  const int second = bob.join();
  std::printf("the tellers returned %d, %d and %d\n", first, second, last);
  guarding.interrupt();
}  // the destructors of `saving` and `guarding` join them

void race() {
  const weft::Task ann = weft::spawn("ann", pay_in);
  const weft::Task bob = weft::spawn("bob", pay_in);
  const weft::Task cy = weft::spawn("cy", pay_in);
}

thread_local const char* local_customer = nullptr;

void serve(int key, const char* customer) {
  local_customer = customer;
  weft::set_specific(key, &customer);
  weft::yield();
  std::printf("%s: thread_local says %s, the key says %s\n", weft::name_of(weft::this_thread()),
              local_customer, *static_cast<const char**>(weft::get_specific(key)));
}

void keys() {
  const int key = weft::create_key().value();
  const weft::Task ann = weft::spawn("ann", [key] { serve(key, "Xia"); });
  const weft::Task bob = weft::spawn("bob", [key] { serve(key, "Yuri"); });
}

int main(int argc, char** argv) {
  const std::string_view mode = argc > 1 ? argv[1] : "";
  if (mode.empty()) {
    bank();
  } else if (mode == "race") {
    race();
  } else if (mode == "keys") {
    keys();
  } else {
    std::fputs("usage: step08 [race|keys]\n", stderr);
    return 2;
  }
}
