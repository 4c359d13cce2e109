"""Threads that wait in a loop of yields or tries. They are stuck, but never look it."""

from collections.abc import Iterator

import numpy as np

from weft.analysis.findings.evidence import EXAMPLES, Finding, at_line, moment, some
from weft.analysis.findings.inquiry import Inquiry
from weft.analysis.holds import failed_tries
from weft.analysis.process import Process
from weft.analysis.spans import State, is_waiting
from weft.text import count, duration
from weft.trace.format import Reason, one_of

_TURNS = 20_000  # In a row.
_TRIES = 10  # Likewise.
_BRIEF = 2_000  # Nanoseconds. A turn this short can have done little but look.
_EXAMINED = 100  # How many threads.
_AWAKE = (State.RUNNING, State.RUNNABLE, Reason.NAP)


def _who(process: Process, threads: list[int]) -> str:
    return count(len(threads), "thread") if threads[1:] else process.label(threads[0])


def spinners(inquiry: Inquiry) -> Iterator[Finding]:
    """Threads whose last turns were many, brief, and never ended in a real wait."""
    process, standing = inquiry.process, inquiry.standing
    awake = standing.spans.thread[one_of(standing.spans.state, *_AWAKE)]
    # On the virtual clock work looks the same, so the thread that ends the program is excused.
    may_have_worked = process.file.virtual_clock and len(awake) == 1 and not standing.is_live
    if may_have_worked or not process.has_scheduler:
        return
    awake = awake[~np.isin(awake, list(inquiry.looping))]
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
                        f"{at_line(process, naps[-1]) if len(naps) else ''}"
                        f"{f' after about {duration(usual)}' * (usual > 0)}, "
                        f"from {moment(process, turns.start[0])}")
    if threads:
        yield Finding("spinning", f"{_who(process, threads)} did nothing but yield at the end",
                      some(evidence[:EXAMPLES], len(evidence)),
                      "A loop that yields until something changes burns the processor. Wait on a "
                      "condition.", threads, events[:EXAMPLES])


def retriers(inquiry: Inquiry) -> Iterator[Finding]:
    """Threads that at the end try for a mutex again and again."""
    process, standing, records = inquiry.process, inquiry.standing, inquiry.process.records
    tries = failed_tries(records[:standing.position + 1])
    awake = standing.spans.thread[one_of(standing.spans.state, *_AWAKE, Reason.SLEEP)]
    triers, times = np.unique(records["thread"][tries], return_counts=True)
    triers = triers[(times >= _TRIES) & np.isin(triers, awake) & inquiry.is_chosen(triers)]
    threads, events, evidence = [], [], []
    for thread in triers[:_EXAMINED].tolist():
        own = tries[records["thread"][tries] == thread]
        lock, holder = records[["a", "b"]][own[-1]].tolist()
        holds = process.holds.of(lock)
        had_it = holds.start[(holds.thread == thread) & (holds.start <= standing.position)]
        own = own[(records["a"][own] == lock) & (own > had_it.max(initial=-1))]
        if len(own) < _TRIES:
            continue
        time = process.time[own]
        length, has_given_up = time[-1] - time[0], standing.now - time[-1] > 2 * max(
            np.diff(time).max(), inquiry.hog)
        if has_given_up or length < inquiry.long_enough and len(own) < _TURNS:
            continue
        spans = process.spans_of(thread)
        pauses = spans.event[is_waiting(spans.state) & (spans.event > own[0])
                             & (spans.event < own[-1])][-1:]
        threads.append(thread)
        events.append(process.first + int(own[0]))
        evidence.append(
            f"{process.label(thread)} failed {len(own):,} times in {duration(length)} to take "
            f"{process.awaited(Reason.MUTEX, own[-1])}, held by {process.label(holder)}"
            f"{' (ended)' * inquiry.blockers.has_ended(holder)}, from {moment(process, own[0])}"
            + "".join(f"; in between it sleeps{at_line(process, at)}" for at in pauses))
    if threads:
        inquiry.looping.update(threads)
        yield Finding("retrying", f"{_who(process, threads)} kept trying for a mutex, in vain",
                      some(evidence[:EXAMPLES], len(evidence)),
                      "Trying again does not break a deadlock. Take locks in the same order "
                      "everywhere, and unlock on every path.", threads, events[:EXAMPLES])
