"""Waits that went on past their deadlines."""

import numpy as np

from weft.analysis.selection import Selection
from weft.analysis.spans import is_waiting
from weft.trace.format import Array, Reason

_NOTICEABLE = 10_000_000  # Nanoseconds. A busy machine makes any timer a few milliseconds late.


def overdue(selection: Selection, silence: int = 0) -> tuple[Array, Array]:
    """Which of `selection.spans` are noticeably overdue, and by how many nanoseconds.

    `silence` is how long a live program has gone on since its last event.
    """
    process, spans = selection.process, selection.spans
    start = process.time[spans.start]
    stop = process.time[spans.stop] + silence * (spans.stop == len(process))
    long = np.flatnonzero(is_waiting(spans.state) & (spans.state != Reason.NAP)
                          & (stop - start >= _NOTICEABLE))
    if not len(long):
        return long, long
    late = process.waits.lateness(spans.event[long], start[long], stop[long])
    return long[late >= _NOTICEABLE], late[late >= _NOTICEABLE]
