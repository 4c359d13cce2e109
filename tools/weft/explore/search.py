"""Runs schedules until one fails, and says what counts as failing."""

import sys
import threading
import time
from dataclasses import dataclass, field

from weft.explore.outputs import Outputs
from weft.explore.protocol import UNLIMITED, Cut, Plan, Run
from weft.explore.workers import Workers

FIRST_FAIR = 100_000  # The first schedule preempts nobody for this many steps.
ENDLESS_SPAN = 5_000  # How much of a program that does not end is searched.
LONG_DELAY = 10 * 10**9
SUCCESS, NEVER_ENDS, LOSES_UPDATE = "exits with status 0", "never ends", "loses an update"


@dataclass
class Search:
    """Made from the first schedule's run, with which all the others are compared."""

    workers: Workers
    delay: int
    strict: bool
    tried: int = 0
    lost: Run | None = None  # The first run with a lost update.
    outputs: Outputs = field(default_factory=Outputs)

    def __post_init__(self) -> None:
        self.first = self.workers.run(Plan(fair=FIRST_FAIR, delay=self.delay))
        self.is_endless = self.first.cut > Cut.DEADLOCK
        self.usual = self.first.ending if self.first.ending.startswith("exits") else SUCCESS
        span = ENDLESS_SPAN if self.is_endless else self.first.steps
        fair = 2 * span + 10_000
        self.plan = Plan(span=span, fair=fair, delay=self.delay,
                         limit=fair if self.is_endless else 5 * fair + 200_000)
        self._count([self.first])

    def verdict(self, run: Run) -> str | None:
        """How the run fails, if it does."""
        if run.cut == Cut.NONE and run.ending.startswith("exits"):
            if run.ending != self.usual:
                return run.ending
        elif not self.is_endless or run.cut in (Cut.NONE, Cut.DEADLOCK, Cut.INPUT, Cut.REFUSED):
            return run.ending
        return LOSES_UPDATE if self.strict and run.lost_updates else None

    def replayed(self, run: Run, limit: int = UNLIMITED) -> Run:
        """The same schedule again, to the end or to `limit`."""
        seed = 0 if run.decisions else run.seed
        return self.workers.run(self.plan._replace(seed=seed, fair=run.fair, limit=limit,
                                                   decisions=run.decisions))

    def again(self, run: Run) -> Run:
        """The same schedule with no other beside it, unless it never ends."""
        return run if run.cut > Cut.DEADLOCK else self.replayed(run, run.steps + 1)

    def is_repeatable(self, failed: Run | None) -> bool:
        """Whether that failure, or else each output that would be listed, comes again."""
        if failed:
            return self.again(failed).ending == failed.ending
        return all(self.again(run).output == run.output for run in self.outputs.examples())

    def find(self, runs: int, seconds: float) -> Run | None:
        """The first schedule that fails or, if the program seemed endless, that ends."""
        if self.verdict(self.first):
            return self.first
        if not self.first.choices or self.first.cut == Cut.BLOCKED:
            return None
        from tqdm import tqdm

        deadline = time.monotonic() + seconds
        lock = threading.Lock()
        with tqdm(total=runs, initial=1, unit=" schedules", leave=False, delay=0.3,
                  disable=not sys.stderr.isatty()) as bar:
            def goes_on(batch: list[Run]) -> bool:
                with lock:
                    self._count(batch)
                    bar.update(len(batch))
                return time.monotonic() < deadline

            seed = 1
            while found := self.workers.search(self.plan._replace(seed=seed, runs=runs - seed),
                                               self._is_news, goes_on):
                if found.cut != Cut.STEPS or self.is_endless:
                    return found
                # It may only be a longer way round, so it gets all the time that the first had.
                whole = self.replayed(found)
                if self.verdict(whole):
                    return found if whole.cut > Cut.DEADLOCK else whole
                self.plan = self.plan._replace(limit=2 * whole.steps)
                seed = found.seed + 1
        return self._find_late_deadlock(runs // 4, time.monotonic() + seconds / 4)

    def _find_late_deadlock(self, runs: int, deadline: float) -> Run | None:
        """Holding threads up for long would fail a sound timeout, but excuses no deadlock."""
        plan = self.plan._replace(delay=max(self.delay, LONG_DELAY))
        found = self.workers.search(plan._replace(seed=1, runs=runs),
                                    lambda run: run.cut == Cut.DEADLOCK,
                                    lambda _: time.monotonic() < deadline)
        if found:
            self.plan = plan
        return found

    def blame(self, found: Run | None) -> tuple[Run, str] | None:
        """The run to report, given what `find` found, and how it fails."""
        if found and found.ending == SUCCESS and self.usual != SUCCESS:
            self.usual, found = SUCCESS, self.first  # Of two statuses, 0 is the right one.
        if found and (how := self.verdict(found)):
            return found, how
        # Either another schedule did end, or this one spent its time doing nothing but wait.
        if found or (self.first.cut == Cut.TIME and self.first.progress < self.first.steps / 2):
            return self.first, NEVER_ENDS
        return None

    def _is_news(self, run: Run) -> bool:
        return bool(self.verdict(run)) or (self.is_endless and run.cut == Cut.NONE)

    def _count(self, batch: list[Run]) -> None:
        self.tried += len(batch)
        for run in batch:
            if run.lost_updates and (self.lost is None or run.seed < self.lost.seed):
                self.lost = run
            if run.cut == Cut.NONE:
                self.outputs.add(run)
