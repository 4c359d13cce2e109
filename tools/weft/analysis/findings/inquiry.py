"""What every check starts from."""

from functools import cached_property

import numpy as np

from weft import progress
from weft.analysis.blockers import Blockers
from weft.analysis.groups import roles
from weft.analysis.selection import Selection
from weft.analysis.spans import Spans
from weft.analysis.standing import Standing
from weft.analysis.usage import Usage
from weft.trace.format import Array, Kind, Reason

HOG = 50_000_000  # Nanoseconds. Shorter stalls are within what a busy machine inflicts.
STUCK = 1_000_000_000  # How long a wait must last to look stuck.


class Inquiry:
    """A selection, the limits that it is judged by, and the work that the checks share."""

    def __init__(self, selection: Selection, hog: int = HOG, stuck: int = STUCK) -> None:
        self.selection, self.process = selection, selection.process
        self.hog, self.stuck = hog, stuck
        self.standing = Standing(selection)
        self.blockers = Blockers(self.standing)
        self.usage = Usage(self.process)
        self.has_policy = bool((self.process.kind == Kind.POLICY).any())
        self.explained: set[int] = set()  # Locks that a graver finding is about.
        self.blamed: set[int] = set()  # Likewise, threads that keep the processor.
        self.looping: set[int] = set()  # Likewise, threads that go round and round.
        # How long something must have lasted, if it is still going at the end.
        self.long_enough = min(stuck, max(stuck // 10,
                                          (self.standing.now - selection.start_time) // 2))

    @cached_property
    def long_indices(self) -> Array:
        """The spans, of any thread, that are long enough to matter to some check."""
        process, shortest = self.process, min(self.hog // 2, self.stuck // 10)
        found = [part.start + np.flatnonzero(process.durations(process.spans[part]) >= shortest)
                 for part in progress.chunks("looking for faults", len(process.spans))]
        return np.concatenate([np.zeros(0, np.int64), *found])

    @cached_property
    def long(self) -> Spans:
        """Those of the long spans that are the selection's."""
        spans, selection = self.process.spans[self.long_indices], self.selection
        return spans[(spans.start < selection.stop) & (spans.stop >= selection.first)
                     & self.is_chosen(spans.thread)]

    @cached_property
    def overdue(self) -> Array:
        """Which of those who wait at the end have had time enough to be woken."""
        standing = self.standing
        return standing.lengths(standing.waiting) >= min(self.long_enough,
                                                         self.stuck - standing.unseen)

    def long_waits(self, *reasons: Reason) -> tuple[Spans, Array]:
        """The selection's waits that look stuck, the longest first, and their lengths."""
        standing = self.standing
        over = self.long[np.isin(self.long.state, reasons) & (self.long.stop <= standing.position)]
        waiting = standing.waiting[self.overdue & np.isin(standing.waiting.state, reasons)]
        waits = Spans(*map(np.concatenate, zip(
            vars(over[standing.lengths(over) >= self.stuck]).values(),
            vars(waiting[self.is_chosen(waiting.thread)]).values())))
        waits = waits[np.lexsort((waits.event, -standing.lengths(waits)))]
        return waits, standing.lengths(waits)

    def is_chosen(self, threads: Array) -> Array:
        """Which of these threads the selection has."""
        return np.isin(threads, self.selection.threads)

    def role_of(self, threads: Array) -> Array:
        """An index into `role_names` for each of these threads."""
        role: Array = self._roles[1].take(self.process.threads.searchsorted(threads), mode="clip")
        return role

    @property
    def role_names(self) -> list[str]:
        """What the threads of each role are called."""
        return self._roles[0]

    @cached_property
    def _roles(self) -> tuple[list[str], Array]:
        return roles(self.process)
