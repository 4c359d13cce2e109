#include "checks.cpp"  // NOLINT(bugprone-suspicious-include): these checks extend those

namespace grading {
namespace {

int amounts[2][4];  // for each of the two who withdraw
int total = 0;

void withdraw_several() {
  for (const int amount : amounts[current - 2]) {
    take(amount);
    expect(balance >= 0,
           "a withdrawal of %d left a balance of %d: no other thread may run between its last look "
           "at the balance and its taking",
           amount, balance);
  }
}

void deposit_enough() {
  for (int i = 0; i < total; ++i) deposit_one();
}

}  // namespace

CHECK("the books balance wherever the ticks fall") {
  watching_switches = true;
  tick_before_mask = tick_in_paperwork = [] { return check::draw(0, 1) == 0; };
  for (int day = 0; day < 10; ++day) {
    total = 0;
    for (auto& row : amounts) {
      for (int& amount : row) total += amount = check::draw(1, 4);
    }
    run(withdraw_several, withdraw_several, deposit_enough, withdrawals_end);
    expect(balance == 0,
           "%d deposited and %d withdrawn left a balance of %d: each update must be made once, "
           "with its own amount, in one critical section",
           total, total, balance);
  }
}

}  // namespace grading
