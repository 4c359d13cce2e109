// Ann and Bob pay each other. A transfer locks both accounts.
#include <cstdio>

#include <weft/sync/mutex.hpp>
#include <weft/task/launch.hpp>

struct Account {
  weft::Mutex mutex{};
  int number;
  int balance = 100;
};
Account ann{.number = 1}, bob{.number = 2};

void transfer(Account& from, Account& to, int amount) {
  const weft::Lock first(from.mutex);
  weft::sleep_for(std::chrono::milliseconds(1));  // writes to the ledger
  const weft::Lock second(to.mutex);
  from.balance -= amount;
  to.balance += amount;
  std::printf("paid %d: ann has %d, bob has %d\n", amount, ann.balance, bob.balance);
}

int main() {
  weft::launch("ann", [] { transfer(ann, bob, 10); });
  weft::launch("bob", [] { transfer(bob, ann, 30); });
  weft::exit_thread();
}
