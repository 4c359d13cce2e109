"""Mutexes that threads queue for."""

from collections.abc import Iterator

import numpy as np

from weft.analysis.findings.evidence import EXAMPLES, Finding, at_line, moment
from weft.analysis.selection import Selection
from weft.text import count, duration
from weft.trace.format import Array, Kind, Reason

# A mutex is contended if it passes all three.
_LEAST_WAITS = 5
_LEAST_TOTAL = 10_000_000  # Nanoseconds of waiting.
_LEAST_SHARE = 0.25  # That total, as a share of the window.


def _commonest(values: Array) -> tuple[int, int]:
    """The index of the first of the most frequent value, and how often it occurs."""
    _, first, counts = np.unique(values, return_index=True, return_counts=True)
    return int(first[counts.argmax()]), int(counts.max())


def contended_mutexes(selection: Selection) -> Iterator[Finding]:
    """Mutexes that were waited for often, and for much of the window."""
    process, records = selection.process, selection.process.records
    waits = selection.spans_in(Reason.MUTEX)
    lasted = selection.times(waits.stop) - selection.times(waits.start)
    mutexes, which, counts = np.unique(records["a"][waits.event], return_inverse=True,
                                       return_counts=True)
    totals, window = np.bincount(which, lasted), selection.stop_time - selection.start_time
    contended = np.flatnonzero((counts >= _LEAST_WAITS)
                               & (totals >= max(window * _LEAST_SHARE, _LEAST_TOTAL)))
    for index in contended[np.argsort(-totals[contended], kind="stable")][:2 * EXAMPLES]:
        these, lengths = waits[which == index], lasted[which == index]
        threads, worst = np.unique(these.thread).tolist(), int(lengths.argmax())
        usual, times = _commonest(records["b"][these.event])
        evidence = [
            f"{count(len(threads), 'thread')} waited {duration(totals[index])} in all, "
            f"in a trace of {duration(window)}",
            f"the longest wait was {duration(lengths[worst])}, by "
            f"{process.label(these.thread[worst])} from {moment(process, these.event[worst])}"]
        if place := at_line(process, these.event[usual]):
            evidence.append(f"{times:,} of the waits were{place}")
        seen = process.where(Kind.OWNER)
        if len(holders := records["b"][seen[records["a"][seen] == mutexes[index]]]):
            evidence.append("the holder was most often "
                            + process.label(holders[_commonest(holders)[0]]))
        yield Finding(
            "contended-mutex", f"{process.objects.label('mutex', int(mutexes[index]))} "
            f"was waited for {counts[index]:,} times", evidence,
            "Its holder sleeps, yields or waits for I/O while it holds it. Unlock before waiting.",
            threads, [process.first + int(these.event[worst])])
