"""Threads that wait by yielding in a loop. They are stuck, but never look it."""

from collections.abc import Iterator

import numpy as np

from weft.analysis.findings.evidence import EXAMPLES, Finding, at_line, moment, some
from weft.analysis.findings.inquiry import Inquiry
from weft.analysis.spans import State
from weft.text import count, duration
from weft.trace.format import Reason, one_of

_TURNS = 20_000  # In a row.
_BRIEF = 2_000  # Nanoseconds. A turn this short can have done little but look.
_EXAMINED = 100  # How many threads.
_AWAKE = (State.RUNNING, State.RUNNABLE, Reason.NAP)


def spinners(inquiry: Inquiry) -> Iterator[Finding]:
    """Threads whose last turns were many, brief, and never ended in a real wait."""
    process, standing = inquiry.process, inquiry.standing
    if process.file.virtual_clock or not process.has_scheduler:
        return
    awake = standing.spans.thread[one_of(standing.spans.state, *_AWAKE)]
    threads, events, evidence = [], [], []
    for thread in awake[inquiry.is_chosen(awake)][:_EXAMINED].tolist():
        spans = process.spans_of(thread)
        spans = spans[:int(spans.start.searchsorted(standing.position, "right"))][-3 * _TURNS:]
        waits = np.flatnonzero(~one_of(spans.state, *_AWAKE))
        spans = spans[int(waits[-1]) + 1 if len(waits) else 0:]
        turns = spans[spans.state == State.RUNNING][-_TURNS:]
        if len(turns) < _TURNS or (usual := int(np.median(process.durations(turns)))) > _BRIEF:
            continue
        naps = spans.event[spans.state == Reason.NAP]
        threads.append(thread)
        events.append(process.first + int(turns.start[0]))
        evidence.append(f"{process.label(thread)} gave up each of its last {_TURNS:,} turns"
                        f"{at_line(process, naps[-1]) if len(naps) else ''} after about "
                        f"{duration(usual)}, from {moment(process, turns.start[0])}")
    if threads:
        who = count(len(threads), "thread") if threads[1:] else process.label(threads[0])
        yield Finding("spinning", f"{who} did nothing but yield at the end",
                      some(evidence[:EXAMPLES], len(evidence)),
                      "A loop that yields until something changes burns the processor. Wait on a "
                      "condition.", threads, events[:EXAMPLES])
