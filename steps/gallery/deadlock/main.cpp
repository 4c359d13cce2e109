// Ann and Bob pay each other. A transfer locks both accounts.
#include <cstdio>

#include <weft/sync/mutex.hpp>
#include <weft/task/launch.hpp>

struct Account {
  int number;
  int balance = 100;
  weft::Mutex mutex{};
};
Account ann{1}, bob{2};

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
