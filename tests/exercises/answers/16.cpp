// It keeps each job's estimate and use in its notes, and its ranks are not times.
struct Account {
  Nanos estimate, used;
};

Account& account_of(Job& job) {
  Account& account = job.notes<Account>();
  if (account.estimate == 0) account.estimate = declared(job);
  if (account.estimate == 0) account.estimate = 10'000'000;
  return account;
}

Nanos to_go(Job& job) { return account_of(job).estimate - account_of(job).used; }

void ran(Job& job, Nanos time) override {
  Account& account = account_of(job);
  account.used += time;
  while (account.used >= account.estimate) account.estimate *= 2;
}

Rank rank(Job& job) override { return 2 * to_go(job) - 7; }

Nanos slice(Job& job) override { return to_go(job); }

bool preempts(Job& first, Job& running) override { return to_go(running) > to_go(first); }
