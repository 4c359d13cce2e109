"""Wrong edits of answers/16.cpp. The wrong answers are model-written."""

QUICK = 1

RANK = "2 * to_go(job) - 7"
SLICE = "return to_go(job);"
PREEMPTS = "to_go(running) > to_go(first)"
DOUBLE = "while (account.used >= account.estimate) account.estimate *= 2;"

MISTAKES = [
    ("the slice will go on", SLICE, "return account_of(job).estimate;"),
    ("slice gives it weft::never", SLICE, "return weft::never;"),
    ("rank is lower for the second", RANK, "-to_go(job)"),
    ("has run for 17 ms has 3 ms left, but rank puts it behind", RANK, "declared(job)"),
    ("in many pieces", "used += time", "used = time"),
    ("declared 20 ms and has not run has 20 ms, but rank makes them equal",
     "Account& account = job.notes<Account>();", "static Account account;"),
    ("differ only in priority", RANK, "to_go(job) - job.priority"),
    ("preempts is false when `first` has 5 ms left", PREEMPTS, "to_go(running) < to_go(first)"),
    ("preempts is true when `first` has 20 ms left", PREEMPTS, "to_go(running) >= to_go(first)"),
    ("since it was last ranked", PREEMPTS, "running.rank > first.rank"),
    ("however little or much", "if (account.estimate == 0) account.estimate = 10",
     "if (account.estimate < 10'000'000) account.estimate = 10"),
    ("its estimate begins at 10 ms", "10'000'000", "10'000"),
    ("the estimate doubles, and", DOUBLE, ""),
    ("all of the run time is still taken off", DOUBLE,
     "if (account.used >= account.estimate) account = {2 * account.estimate, 0};"),
    ("when the run time equals it", "used >= account", "used > account"),
    ("the latest estimate that doubles", "estimate *= 2",
     "estimate += declared(job) ? declared(job) : 10'000'000"),
    ("as often as it takes", "while (", "if ("),
    ("rank makes them equal", RANK, "to_go(job) / 1'000'000"),
    ("a 64-bit count", "Nanos to_go", "int to_go"),
    ("although it has not run", RANK, "to_go(job) + weft::now() / 100'000'000"),
    ("and `first` has 5 ms", PREEMPTS, "to_go(running) > account_of(first).estimate"),
    ("has 1e-06 ms left", SLICE, "return std::max<Nanos>(to_go(job), 1000);"),
]

# Edits that leave it right.
VARIANTS = [(RANK, "to_go(job)", "slice(Job& job) override { " + SLICE,
             "slice(Job& job) override { return job.rank;")]
