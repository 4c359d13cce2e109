// Goes inside the class Shortest, in steps/16_policies/shortest.hpp. The exercise's README says
// what each function must do, and what you have to work with. You may add members of your own.

Rank rank(Job& job) override {
  // TODO: the job with least left runs first.
  return 0;
}

Nanos slice(Job& job) override {
  // TODO: when must this job be ranked again?
  return weft::never;
}

bool preempts(Job& first, Job& running) override {
  // TODO: should `first` take over now?
  return false;
}
