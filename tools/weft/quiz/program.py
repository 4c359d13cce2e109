"""The small program that a seed stands for.

Every program ends: there is one mutex, each lock has its unlock, and each wait has a timeout. No
two deadlines are ever equal either, because a deadline is a sum of different powers of two.
"""

import random
from dataclasses import dataclass

THREADS = "ABC"
MILLISECONDS = (10, 20, 40, 80, 160)


@dataclass(frozen=True)
class Statement:
    """A verb of runner.cpp. `number` is the milliseconds, or counts the thread's `say`s."""

    verb: str
    number: int = 0


@dataclass(frozen=True)
class Program:
    """Its threads in the order in which they are made, and the `say` that the quiz asks about."""

    seed: int
    threads: dict[str, list[Statement]]
    moment: str


def generate(seed: int) -> Program:
    """The same seed always gives the same program."""
    chance = random.Random(seed)
    lengths = chance.sample(MILLISECONDS, len(MILLISECONDS))

    def timed(verb: str) -> Statement:
        return Statement(verb, lengths.pop()) if lengths else Statement("yield")

    def pause() -> Statement:
        return timed("sleep") if chance.random() < 0.5 else Statement("yield")

    def locked(inside: Statement) -> list[Statement]:
        return [Statement("lock"), inside, Statement("unlock")]

    # One thread waits and one signals. All want the mutex, so that there is a queue for it.
    wait, sleep = timed("wait"), timed("sleep")
    roles = [[[wait], locked(pause())],
             [[pause(), Statement("signal")], locked(pause())],
             [[chance.choice([pause(), timed("wait"), Statement("signal")])], locked(sleep)]]
    chance.shuffle(roles)
    threads = {}
    for name, parts in zip(THREADS, roles):
        chance.shuffle(parts)
        threads[name] = [Statement("say", 1), *parts[0], Statement("say", 2), *parts[1],
                         Statement("say", 3)]
    return Program(seed, threads, f"{chance.choice(THREADS)}2")
