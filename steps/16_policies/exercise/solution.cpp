// The estimate follows from the run time, so there is nothing to keep.
static Nanos left(const Job& job) {
  Nanos estimate = declared(job) > 0 ? declared(job) : 10'000'000;
  while (estimate <= job.run_time) estimate *= 2;
  return estimate - job.run_time;
}

Rank rank(Job& job) override { return left(job); }

Nanos slice(Job& job) override { return left(job); }

// Not by `running.rank`, which says what it had left when it was last ranked.
bool preempts(Job& first, Job& running) override { return left(first) < left(running); }
