"""Whether a run is best shown against time or against event numbers."""

from collections.abc import Sequence

import numpy as np

from weft.analysis.selection import Selection
from weft.analysis.spans import State
from weft.analysis.stats import Measure, elapsed

_LEGIBLE_SHARE = 1 / 250  # Of the x axis: a narrower run is a line, not a bar.
_START_UP = 1_000_000  # Nanoseconds. In a shorter trace, the first page faults dwarf the rest.


def _runs_are_legible(selections: Sequence[Selection]) -> bool:
    if all(selection.process.time[-1] < _START_UP for selection in selections):
        return False
    runs = np.concatenate([s.process.durations(s.spans_in(State.RUNNING)) for s in selections])
    return not len(runs) or bool(np.median(runs) >= elapsed(selections) * _LEGIBLE_SHARE)


def best_axis(selections: Sequence[Selection], shows_each_run: bool) -> Measure:
    """Time, unless runs take none, or each is to be seen and the typical one would be too short.

    On the virtual clock, a run takes time only in `weft::work`.
    """
    if not elapsed(selections):
        return "events"
    if any(selection.has_work for selection in selections):
        return "time"
    if any(selection.process.file.virtual_clock for selection in selections):
        return "events"
    return "events" if shows_each_run and not _runs_are_legible(selections) else "time"
