"""Threads that keep the processor from others, by computing or by blocking in the OS."""

from collections.abc import Iterator

import numpy as np

from weft import progress
from weft.analysis.causes import neighbour_event
from weft.analysis.findings.evidence import EXAMPLES, Finding, at_line, moment, some
from weft.analysis.process import Process
from weft.analysis.selection import Selection
from weft.analysis.spans import Spans, State, is_waiting
from weft.text import duration, printable
from weft.trace.format import IDLE, Array, Cause, Kind, Reason, one_of

HOG = 50_000_000  # Nanoseconds. Shorter stalls are within what a busy machine inflicts.
_LONGEST_RUNS = 100  # How many are examined.
_ADVICE = ("Either it computes, or it blocks in a real system call such as sleep() or read(). "
           "Yield in long loops, and wait only through Weft.")
_OS_STATES = {"R": "computing", "S": "blocked in a system call", "D": "blocked on a disk",
              "T": "stopped by a signal", "t": "stopped by a debugger"}


def _long_spans(process: Process, shortest: int) -> Array:
    """The indices of the spans that last at least `shortest`."""
    found = [part.start + np.flatnonzero(process.durations(process.spans[part]) >= shortest)
             for part in progress.chunks("looking for hogs", len(process.spans))]
    return np.concatenate([np.zeros(0, np.int64), *found])


def _victims(process: Process, run: int, long: Spans, least: int) -> tuple[list[str], int]:
    """Who was held up for at least `least` by the span at index `run`: examples, and how many."""
    start, stop = process.spans.start[run], process.spans.stop[run]
    began, ended = process.time[start], process.time[stop]
    others = long[(long.start < stop) & (long.stop >= stop)]
    queued = others.state == State.RUNNABLE
    ready = np.where(queued, process.time[others.start], process.waits.deadlines(others.event))
    delay = ended - np.maximum(ready, began)
    # Nobody knows when a descriptor became ready; only that the very next poll found it so.
    polls = process.where(Kind.POLL_BEGIN)
    after_next_poll = np.append(polls[polls > stop][1:2], len(process))[0]
    wake = process.records[others.stop.clip(max=len(process) - 1)]
    unheard = (is_waiting(others.state) & (others.stop < after_next_poll) & (others.start <= start)
               & (wake["kind"] == Kind.WAKE) & (wake["detail"] == Cause.DESCRIPTOR))

    def harm(index: int) -> str:
        who = process.label(others.thread[index])
        if delay[index] < least:
            return f"fd {wake['b'][index]} of {who} was not polled meanwhile, and then was ready"
        if queued[index]:
            return f"{who} sat in the run queue for {duration(delay[index])} of it"
        return f"the deadline of {who} went unnoticed for {duration(delay[index])}"

    harmed = np.flatnonzero((delay >= least) | unheard)
    return [harm(index) for index in harmed[:EXAMPLES - 2]], len(harmed)


def hogs(selection: Selection, threshold: int) -> Iterator[Finding]:
    """Threads that ran for long without a switch, while others had something to do."""
    process, spans = selection.process, selection.process.spans
    indices = _long_spans(process, threshold // 2)
    long = spans[indices]
    lasted = process.durations(long)
    is_hog = ((long.state == State.RUNNING) & (long.thread != IDLE) & (lasted >= threshold)
              & (long.start < selection.stop) & (long.stop >= selection.first))
    runs, lasted = indices[is_hog], lasted[is_hog]
    reported = set()
    for longest in np.argsort(-lasted, kind="stable")[:_LONGEST_RUNS]:
        run, thread = runs[longest], int(spans.thread[runs[longest]])
        if thread in reported or thread not in selection.threads:
            continue
        victims, how_many = _victims(process, run, long, threshold // 2)
        if not how_many:
            continue
        reported.add(thread)
        start, stop = int(spans.start[run]), min(int(spans.stop[run]), len(process) - 1)
        before, after = (neighbour_event(process, runs[[longest]], step)[0] for step in (-2, 1))
        evidence = [f"it ran from {moment(process, start)} to {moment(process, stop)}"]
        if place := at_line(process, before):
            evidence.append(f"before that it last waited{place}")
        if place := at_line(process, after):
            evidence.append(f"it next waited{place}")
        for mark in start + np.flatnonzero(process.kind[start:stop] == Kind.MARK)[-1:]:
            evidence.append(f'its last mark was "{printable(process.text(mark))}"')
        if (times := int(np.count_nonzero(spans.thread[runs] == thread))) > 1:
            evidence.append(f"it had {times:,} runs of {duration(threshold)} or more")
        yield Finding(
            "hog", f"{process.label(thread)} kept the processor for {duration(lasted[longest])}",
            evidence + some(victims, how_many),
            _ADVICE, [thread], [process.first + start, process.first + stop])


def stuck_now(selection: Selection, at_end: Spans, threshold: int) -> Iterator[Finding]:
    """In a program that is still running: a hog that has not let go, and so has no span to show."""
    process, file = selection.process, selection.process.file
    if not file.live or file.virtual_clock or selection.stop < len(process):
        return
    now = file.opened_at - process.origin
    silence = now - int(process.time[-1])
    running = at_end[(at_end.state == State.RUNNING) & (at_end.thread != IDLE)]
    if silence < threshold or not np.isin(running.thread, selection.threads).any():
        return
    needs_turn = one_of(at_end.state, State.RUNNABLE, Reason.READ, Reason.WRITE, Reason.POLL)
    held_up = at_end.thread[needs_turn | (process.waits.deadlines(at_end.event) < now)]
    if not len(held_up):
        return
    thread, last = int(running.thread[0]), len(process) - 1
    evidence = [f"nothing has happened since {moment(process, last)}"]
    if doing := _OS_STATES.get(file.os_state()):
        evidence.append(f"Linux says that it is {doing}")
    evidence += some([f"{process.label(other)} gets no turn" for other in held_up[:EXAMPLES - 2]],
                     len(held_up))
    yield Finding("hog", f"{process.label(thread)} has kept the processor for {duration(silence)}, "
                  "and still has it", evidence, _ADVICE, [thread], [process.first + last])
