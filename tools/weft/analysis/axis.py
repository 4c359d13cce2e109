"""Whether a run is best shown against time or against event numbers."""

from collections.abc import Sequence

import numpy as np

from weft.analysis.findings import Finding, find
from weft.analysis.selection import Selection
from weft.analysis.spans import State
from weft.analysis.stats import Measure, elapsed

MOST_LANES, MOST_SPANS = 48, 3000  # A picture of more is aggregated.
_LEGIBLE_SHARE = 1 / 250  # Of the x axis: a narrower run is a line, not a bar.
_START_UP = 1_000_000  # Nanoseconds. In a shorter trace, the first page faults dwarf the rest.
_OF_ORDER = ("crash", "livelock", "deadlock", "abandoned-lock", "never-woken", "never-joined")


def fits(selection: Selection, lanes: int = MOST_LANES) -> bool:
    """Whether the selection is small enough to be drawn in full."""
    return len(selection.threads) <= lanes and selection.span_count <= MOST_SPANS


def is_timed(finding: Finding) -> bool:
    """Whether it is about how long something took, and not about the order of events."""
    return finding.kind not in _OF_ORDER


def _runs_are_legible(selections: Sequence[Selection]) -> bool:
    if all(selection.process.time[-1] < _START_UP for selection in selections):
        return False
    runs = np.concatenate([s.process.durations(s.spans_in(State.RUNNING)) for s in selections])
    return not len(runs) or bool(np.median(runs) >= elapsed(selections) * _LEGIBLE_SHARE)


def best_axis(selections: Sequence[Selection], shows_each_run: bool = True) -> Measure:
    """Time, unless runs take none, or each is to be seen and the typical one would be too short.

    On the virtual clock, a run takes time only in `weft::work`. On the real one, short runs give
    way to a gravest finding that only time can show, such as a hog.
    """
    if not elapsed(selections):
        return "events"
    if any(selection.has_work for selection in selections):
        return "time"
    if any(selection.process.file.virtual_clock for selection in selections):
        return "events"
    if not shows_each_run or not all(map(fits, selections)) or _runs_are_legible(selections):
        return "time"
    gravest = (finding for selection in selections for finding in find(selection)[:1])
    return "time" if any(map(is_timed, gravest)) else "events"
