"""Joinable threads that nobody joins."""

from collections.abc import Iterator

import numpy as np

from weft.analysis.findings.evidence import EXAMPLES, Finding, at_line, moment, some
from weft.analysis.findings.inquiry import Inquiry
from weft.analysis.spans import State
from weft.text import count
from weft.trace.format import COROUTINE, Cause, Kind, Reason


def never_joined(inquiry: Inquiry) -> Iterator[Finding]:
    """Threads that ended, and were still zombies when the trace did."""
    selection, standing, at_end = inquiry.selection, inquiry.standing, inquiry.standing.spans
    process, records = selection.process, selection.process.records
    zombies = at_end[(at_end.state == State.ZOMBIE) & (at_end.stop == len(process))]
    if process.file.unfinished or standing.fate == "killed":
        zombies = zombies[standing.lengths(zombies) >= inquiry.stuck]
    if not len(zombies) or standing.is_deadlock:
        return
    creations = process.where(Kind.CREATE)
    coroutines = records["thread"][creations[records["detail"][creations] & COROUTINE != 0]]
    # A joiner that has been woken will collect its zombie as soon as it runs.
    joins = process.spans[process.spans.state == Reason.JOIN]
    ends = records[joins.stop.clip(max=len(process) - 1)]
    gave_up = (ends["kind"] == Kind.WAKE) & (ends["detail"] == Cause.INTERRUPT)
    joined = records["a"][joins.event[~gave_up]]
    # So will a creator that joins its threads in turn, and has not come to this one yet.
    joiners = standing.waiting.thread[standing.waiting.state == Reason.JOIN]
    next_up = records["thread"][creations[np.isin(records["a"][creations], joiners)]]
    zombies = zombies[inquiry.is_chosen(zombies.thread) & ~np.isin(zombies.thread, next_up)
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
