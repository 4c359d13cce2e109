"""Turns a failing schedule into one that fails the same way with as few preemptions as it can."""

import time
from collections.abc import Callable

from weft.explore.protocol import Cut, Plan, Run
from weft.explore.workers import Workers

# The effort is counted, not timed, so that a busy machine tells the same story.
RUNS, STEPS_PER_RUN, LAST_RESORT_SECONDS = 12_000, 10_000, 60
SEEDS = 2400  # For each number of preemptions.
FRESH_SEEDS = 1 << 32  # Far from those of the search.


def size(run: Run) -> tuple[int, int, int]:
    """Smaller is easier to understand."""
    return run.preemptions, run.steps, len(run.decisions)


def shrink(workers: Workers, plan: Plan, failed: Run, fails: Callable[[Run], bool]) -> Run:
    """Drops the decisions that do not matter, then searches again with 0 preemptions, then 1...

    The second part is needed since a failure may have a shorter route that shares no decision.
    """
    if failed.cut in (Cut.TIME, Cut.BLOCKED):  # Each try would take as long as the limit.
        return failed
    cost = 1 + failed.steps // STEPS_PER_RUN
    left = RUNS // cost
    deadline = time.monotonic() + LAST_RESORT_SECONDS

    def may_spend(runs: int) -> bool:
        nonlocal left
        left -= runs
        return left >= 0 and time.monotonic() < deadline

    def pruned(run: Run) -> Run:
        length = len(run.decisions)
        while length:
            before = run
            for start in reversed(range(0, len(run.decisions), length)):
                if not may_spend(1):
                    return run
                rest = run.decisions[:start] + run.decisions[start + length:]
                if fails(tried := workers.run(plan._replace(seed=0, runs=1, decisions=rest))):
                    run = min(run, tried, key=size)
            length = (length + 1) // 2 if length > 1 else int(run is not before)
        return run

    def note(runs: list[Run]) -> bool:
        found.extend(filter(fails, runs))
        return may_spend(0)

    if not failed.decisions:
        failed = workers.run(plan._replace(seed=failed.seed, runs=1, fair=failed.fair))
    best, most = pruned(failed), 0
    while most <= best.preemptions:
        found: list[Run] = []
        runs = 1 + (SEEDS if 0 < most < best.preemptions else SEEDS // 8) // cost
        if not may_spend(runs):
            break
        by_site = {each[2]: each for each in reversed(best.decisions) if each[2]}
        targets = tuple(reversed(by_site.values()))  # In the order of their last use.
        fresh = plan._replace(seed=FRESH_SEEDS + left, runs=runs, most=most, decisions=targets)
        workers.search(fresh, lambda run: False, note)
        before = best.preemptions
        if found:
            shortest = min(found, key=lambda run: (run.preemptions, run.steps, run.seed))
            whole = workers.run(fresh._replace(seed=shortest.seed, runs=1))
            best = min(best, pruned(whole), key=size) if fails(whole) else best
        # A better schedule has better sites to aim at, so fewer are worth trying again.
        most = 1 if 1 < best.preemptions < before else most + 1
    return best
