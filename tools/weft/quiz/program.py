"""The small program that a seed stands for.

Every program ends: there is one mutex, each lock has its unlock, and each wait has a timeout. No
two deadlines are ever equal either: each adds up another set of the lengths, and each length is
more than all the shorter ones together.
"""

import random
from dataclasses import dataclass
from itertools import permutations, product

THREADS = "ABC"
MILLISECONDS = (5, 10, 20, 40, 80, 160)

# Seeds go through every shape of program before any comes again, so no two in a class are alike.
SHAPES = list(product(product(("yield", "sleep"), repeat=3),  # three pauses
                      ("yield", "sleep", "signal", "yield wait"),  # what the third role adds
                      permutations(range(3)),  # which thread has which role
                      product((False, True), repeat=3)))  # which threads lock first
random.Random(0).shuffle(SHAPES)


@dataclass(frozen=True)
class Statement:
    """A verb of runner.cpp. `number` is a time or a priority, or counts the thread's `say`s."""

    verb: str
    number: int = 0


@dataclass(frozen=True)
class Program:
    """Its threads in the order in which they are made, and the `say` that the quiz asks about."""

    seed: int
    threads: dict[str, list[Statement]]
    moment: str
    private_seed: int = 0
    policy: str = ""  # Only a scheduling quiz has one.
    slice: int = 10  # In milliseconds.

    @property
    def title(self) -> str:
        """With a mark of the private seed, by which a key can be matched to its sheet."""
        mark = f", set {self.private_seed >> 47:04x}" if self.private_seed else ""
        return f"Weft quiz {self.seed}{f', {self.policy}' * bool(self.policy)}{mark}"


def generate(seed: int, private_seed: int = 0) -> Program:
    """The same seeds always give the same program."""
    pauses, extra, order, flips = SHAPES[(seed + private_seed) % len(SHAPES)]
    chance = random.Random(seed + private_seed)
    lengths = chance.sample(MILLISECONDS, len(MILLISECONDS))

    def statement(verb: str) -> Statement:
        return Statement(verb, lengths.pop() if verb in ("sleep", "wait") else 0)

    # One thread waits and one signals. All want the mutex, so that there is a queue for it.
    roles = [("wait", f"lock {pauses[0]} unlock"),
             (f"{pauses[1]} signal", f"lock {pauses[2]} unlock"),
             (extra, "lock sleep unlock")]
    threads = {}
    for name, role, flip in zip(THREADS, order, flips):
        first, second = (map(statement, part.split()) for part in roles[role][::-1 if flip else 1])
        threads[name] = [Statement("say", 1), *first, Statement("say", 2), *second,
                         Statement("say", 3)]
    return Program(seed, threads, f"{chance.choice(THREADS)}2", private_seed)
