"""What a run is told and tells back, as src/weft/explore/plan.hpp lays it out."""

import os
import signal
import struct
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

UNLIMITED = 2**64 - 1
PLAN, OUTCOME, DECISION = struct.Struct("8Q"), struct.Struct("11Q"), struct.Struct("4Q")

Decision = tuple[int, ...]  # thread, turn, site, choice


class Cut(IntEnum):
    """Why a run did not end by itself."""

    NONE, DEADLOCK, STEPS, TIME, BLOCKED, OUTPUT, INPUT, REFUSED = range(8)


class Plan(NamedTuple):
    """With a seed, the run makes up its decisions. With none, it follows those that are given.

    With both, it tries preempting at the sites of those.
    """

    seed: int = 0
    runs: int = 1
    span: int = 0
    most: int = UNLIMITED
    fair: int = 0
    limit: int = UNLIMITED
    delay: int = 0
    decisions: tuple[Decision, ...] = ()

    def packed(self) -> bytes:
        """For a worker's socket."""
        return b"".join([PLAN.pack(*self[:-1], len(self.decisions)),
                         *(DECISION.pack(*each) for each in self.decisions)])

    def text(self, program: int) -> str:
        """The schedule file, for the program with that fingerprint."""
        return (f"weft schedule 1\nprogram {program:016x}\nfair {self.fair}\nlimit {self.limit}\n"
                f"delay {self.delay}\ndecisions {len(self.decisions)}\n"
                + "".join("thread {} turn {} site {:x} picks {}\n".format(*each)
                          for each in self.decisions))


class Run(NamedTuple):
    """How one schedule went. Its decisions may be left out if it ended with status 0."""

    seed: int
    decisions: tuple[Decision, ...]
    output: bytes
    status: int
    cut: int
    steps: int
    progress: int
    choices: int
    scheduled: int
    slices: int
    lost_updates: int
    fair: int

    @property
    def preemptions(self) -> int:
        """The schedule's own, and the ends of time slices, unless those go on for ever."""
        return self.scheduled + self.slices * (self.cut <= Cut.DEADLOCK)

    @property
    def ending(self) -> str:
        """In words that follow 'The program'. Two runs with the same words fail the same way."""
        if self.cut != Cut.NONE:
            return "deadlocks" if self.cut == Cut.DEADLOCK else "never ends"
        code = os.waitstatus_to_exitcode(self.status)
        if code == -signal.SIGABRT:
            return "fails an assertion" if b"Assertion" in self.output[-4096:] else "aborts"
        return f"crashes ({signal.strsignal(-code)})" if code < 0 else f"exits with status {code}"


def unpack_runs(data: bytes, seed: int) -> Iterator[Run]:
    """What a worker wrote for a plan with this seed."""
    at = 0
    while at < len(data):
        *fields, decisions, printed = OUTCOME.unpack_from(data, at)
        start = at + OUTCOME.size
        middle = start + decisions * DECISION.size
        at = middle + printed
        yield Run(seed, tuple(DECISION.iter_unpack(data[start:middle])), data[middle:at], *fields)
        seed += 1
