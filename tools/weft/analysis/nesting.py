"""A selection's holds on locks, arranged so that they can be drawn under their threads."""

from dataclasses import dataclass

import numpy as np

from weft.analysis.holds import Holds
from weft.analysis.selection import Selection
from weft.trace.format import Array, Reason

_PURPOSES: dict[int, str] = {Reason.READ_LOCK: " for reading", Reason.WRITE_LOCK: " for writing"}


@dataclass(frozen=True)
class Nested:
    """`holds` are by thread and then by start. Two of one thread that overlap differ in `level`."""

    holds: Holds
    level: Array
    what: list[str]  # 'mutex table', 'rwlock 2 for reading'.
    left_out: int


def nested_holds(selection: Selection, most: int | None = None) -> Nested:
    """Those that reach into the window; if there are more than `most`, the longest."""
    process, holds = selection.process, selection.process.holds
    holds = holds[np.flatnonzero((holds.start < selection.stop) & (holds.stop >= selection.first)
                                 & np.isin(holds.thread, selection.threads))]
    total = len(holds)
    if most is not None and total > most:
        lengths = process.time[holds.stop] - process.time[holds.start] + (holds.stop - holds.start)
        holds = holds[np.argpartition(lengths, -most)[-most:]]
    holds = holds[np.lexsort((holds.start, holds.thread))]

    levels, what = [], []
    busy_until: dict[tuple[int, int], int] = {}  # By thread and level.
    for thread, start, stop, lock, reason in zip(*(column.tolist() for column in (
            holds.thread, holds.start, holds.stop, holds.lock, holds.reason))):
        level = 0
        while busy_until.get((thread, level), 0) > start and level < 15:
            level += 1
        busy_until[thread, level] = stop
        levels.append(level)
        what.append(process.objects.awaited(reason, lock, process.first + start)
                    + _PURPOSES.get(reason, ""))
    return Nested(holds, np.array(levels, np.int64), what, total - len(holds))
