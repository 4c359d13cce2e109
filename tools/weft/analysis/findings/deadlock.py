"""Threads that wait for each other."""

from collections.abc import Iterator

import numpy as np

from weft.analysis.findings.evidence import EXAMPLES, Finding, at_line, moment, some
from weft.analysis.process import Process
from weft.analysis.selection import Selection
from weft.analysis.spans import Spans
from weft.analysis.waits import NO_DEADLINE
from weft.text import count
from weft.trace.format import IDLE, Array, Cause, Kind, Reason, one_of


def _holders(process: Process, mutexes: Array, position: int) -> dict[int, int]:
    """Who holds each of `mutexes`: whoever a waiter last saw there, or was last handed it."""
    records = process.records
    waits = process.spans[(process.spans.state == Reason.MUTEX) & (process.spans.stop <= position)]
    handed = waits[(process.kind[waits.stop] == Kind.WAKE)
                   & (records["detail"][waits.stop] == Cause.THREAD)]
    seen = process.where(Kind.OWNER)
    seen = seen[seen <= position]
    mutex = records["a"][np.concatenate((seen, handed.event))]
    holder = np.concatenate((records["b"][seen], handed.thread))
    in_order = np.argsort(np.concatenate((seen, handed.stop)))
    in_order = in_order[np.isin(mutex[in_order], mutexes)]
    return dict(zip(mutex[in_order].tolist(), holder[in_order].tolist()))


def deadlocks(selection: Selection, at_end: Spans) -> Iterator[Finding]:
    """Cycles of threads that wait, with no deadline, for each other's mutex or end."""
    process = selection.process
    stuck = at_end[one_of(at_end.state, Reason.MUTEX, Reason.JOIN, Reason.RESUME)]
    if len(stuck) < 2:
        return
    stuck = stuck[process.waits.deadlines(stuck.event) == NO_DEADLINE]
    objects = process.records["a"][stuck.event]
    holders = _holders(process, np.unique(objects[stuck.state == Reason.MUTEX]), selection.stop - 1)
    waits = {thread: (state, event, holders.get(awaited) if state == Reason.MUTEX else awaited)
             for thread, state, event, awaited in zip(*(
                 column.tolist() for column in (stuck.thread, stuck.state, stuck.event, objects)))}

    def edge(thread: int) -> str:
        state, event, other = waits[thread]
        label = process.label(other or IDLE)
        awaited = {Reason.JOIN: f"{label} to end", Reason.RESUME: f"its coroutine {label}"}.get(
            state, f"{process.awaited(state, event)}, held by {label}")
        return (f"{process.label(thread)} waits{at_line(process, event)} for {awaited}, "
                f"since {moment(process, event)}")

    visited: set[int] = set()
    for start in waits:
        path: list[int] = []
        thread: int | None = start
        while thread is not None and thread in waits and thread not in visited:
            visited.add(thread)
            path.append(thread)
            thread = waits[thread][2]
        cycle = path[path.index(thread):] if thread is not None and thread in path else []
        if cycle and np.isin(cycle, selection.threads).any():
            yield Finding(
                "deadlock", f"{count(len(cycle), 'thread')} wait for each other in a cycle",
                some([edge(member) for member in cycle[:2 * EXAMPLES]], len(cycle)),
                "Take mutexes in the same order everywhere, and hold none across a join.",
                cycle, [process.first + waits[member][1] for member in cycle])
