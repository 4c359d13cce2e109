"""Joinable threads that nobody joins."""

from collections.abc import Iterator

import numpy as np

from weft.analysis.findings.evidence import EXAMPLES, Finding, at_line, moment, some
from weft.analysis.selection import Selection
from weft.analysis.spans import Spans, State
from weft.text import count
from weft.trace.format import COROUTINE, Cause, Kind, Reason

_PATIENCE = 1_000_000_000  # How old a zombie must be, in a trace that does not reach the end.


def never_joined(selection: Selection, at_end: Spans) -> Iterator[Finding]:
    """Threads that ended, and were still zombies when the trace did."""
    process, records = selection.process, selection.process.records
    zombies = at_end[(at_end.state == State.ZOMBIE) & (at_end.stop == len(process))]
    if process.file.unfinished:
        zombies = zombies[process.durations(zombies) >= _PATIENCE]
    if not len(zombies):
        return
    creations = process.where(Kind.CREATE)
    coroutines = records["thread"][creations[records["detail"][creations] & COROUTINE != 0]]
    # A joiner that has been woken will collect its zombie as soon as it runs.
    joins = process.spans[process.spans.state == Reason.JOIN]
    ends = records[joins.stop.clip(max=len(process) - 1)]
    gave_up = (ends["kind"] == Kind.WAKE) & (ends["detail"] == Cause.INTERRUPT)
    joined = records["a"][joins.event[~gave_up]]
    zombies = zombies[np.isin(zombies.thread, selection.threads)
                      & ~np.isin(zombies.thread, coroutines) & ~np.isin(zombies.thread, joined)]
    if not len(zombies):
        return

    def story(thread: int, ended: int) -> str:
        made = creations[records["thread"][creations] == thread]
        born = "".join(f", created by {process.label(records['a'][at])}{at_line(process, at)},"
                       for at in made[-1:])
        return f"{process.label(thread)}{born} has been a zombie since {moment(process, ended)}"

    oldest = zombies[:EXAMPLES]
    yield Finding(
        "never-joined", f"{count(len(zombies), 'thread')} ended, and nobody joined "
        + ("it" if len(zombies) == 1 else "them"),
        some(list(map(story, oldest.thread, oldest.event)), len(zombies)),
        "A zombie's memory is never freed. Join the thread, or make it not joinable.",
        zombies.thread.tolist(), [process.first + event for event in oldest.event.tolist()])
