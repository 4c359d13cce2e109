"""The four jobs that a seed stands for in a scheduling quiz.

The processor is never idle, since each job arrives before those ahead of it can all have ended.
No two jobs have the same arrival or priority, and all have ended before mlfq's first boost.
"""

import random
from dataclasses import dataclass
from itertools import combinations, permutations, product

from weft.quiz.program import Program, Statement

NAMES = "ABCD"
HALF_MILLISECOND = Statement("work", 500)  # The runner shows the queue between any two.

# Seeds go through every set before any comes again, so no two in a class are alike.
SETS = [((0, *later), lengths)
        for later, lengths in product(combinations(range(1, 8), 3), permutations(range(2, 9), 4))
        if lengths[0] >= 5 and later[0] <= 3 and sum(lengths) <= 20]
random.Random(0).shuffle(SETS)


@dataclass(frozen=True)
class Job:
    """A row of the sheet. Times are in milliseconds."""

    priority: int
    arrival: int
    length: int

    def statements(self) -> list[Statement]:
        """What its thread does."""
        return [Statement("priority", self.priority), Statement("arrive", self.arrival),
                *[HALF_MILLISECOND] * (2 * self.length)]


def jobs_in(program: Program) -> dict[str, Job]:
    """By name."""
    return {name: Job(priority.number, arrive.number, len(halves) // 2)
            for name, (priority, arrive, *halves) in program.threads.items()}


def generate(seed: int, private_seed: int, policy: str) -> Program:
    """The same seeds give the same jobs, under every policy. The moment is a millisecond."""
    arrivals, lengths = SETS[(seed + private_seed) % len(SETS)]
    chance = random.Random(seed + private_seed)
    jobs = map(Job, chance.sample(range(1, 5), 4), arrivals, lengths)
    threads = {name: job.statements() for name, job in zip(NAMES, jobs)}
    moment = arrivals[-1] + chance.randrange(3)
    return Program(seed, threads, str(moment), private_seed, policy, slice=chance.choice((2, 3)))
