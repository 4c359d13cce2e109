"""Faults that a trace gives away, each with its evidence. A healthy trace has none."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from weft import progress
from weft.analysis.causes import NONE, neighbour_event
from weft.analysis.process import Process
from weft.analysis.queues import current_spans
from weft.analysis.selection import Selection
from weft.analysis.spans import Spans, State, is_waiting
from weft.analysis.waits import NO_DEADLINE
from weft.text import count, duration, printable
from weft.trace.format import COROUTINE, IDLE, Array, Cause, Kind, one_of

HOG = 50_000_000  # Nanoseconds. Shorter stalls are within what a busy machine inflicts.
_CONTENDED_WAITS, _CONTENDED_SHARE, _CONTENDED_TOTAL = 5, 0.25, 10_000_000
_PATIENCE = 1_000_000_000  # How old a zombie must be, in a trace that does not reach the end.
_LONGEST_RUNS = 100  # How many are examined.
_EXAMPLES = 5


@dataclass(frozen=True)
class Finding:
    """`kind` is "hog", "deadlock", "contended-mutex" or "never-joined"."""

    kind: str
    summary: str
    evidence: list[str]
    advice: str
    threads: list[int]
    events: list[int]  # Event numbers to look at.


def find(selection: Selection, hog: int = HOG) -> list[Finding]:
    """Everything that looks wrong with the selected threads, the gravest first."""
    # A window between two events ends as the earlier of them left things.
    at_end = current_spans(selection.process, selection.stop - 1)
    return [*_deadlocks(selection, at_end), *_hogs(selection, hog),
            *_contended_mutexes(selection), *_never_joined(selection, at_end)]


def _place(process: Process, position: int) -> str:
    """' at server.cpp:12', or ''."""
    site = process.site(position) if position != NONE else ""
    return f" at {printable(site)}" if site else ""


def _moment(process: Process, position: int) -> str:
    return f"event {process.first + int(position)} ({duration(process.time[position])})"


def _some(lines: list[str], total: int) -> list[str]:
    return lines + [f"and {total - len(lines):,} more"] * (total > len(lines))


def _holders(process: Process, mutexes: Array, position: int) -> dict[int, int]:
    """Who holds each of `mutexes`: whoever a waiter last saw there, or was last handed it."""
    records = process.records
    waits = process.spans[(process.spans.state == State.MUTEX) & (process.spans.stop <= position)]
    handed = waits[(process.kind[waits.stop] == Kind.WAKE)
                   & (records["detail"][waits.stop] == Cause.THREAD)]
    seen = process.where(Kind.OWNER)
    seen = seen[seen <= position]
    mutex = records["a"][np.concatenate((seen, handed.event))]
    holder = np.concatenate((records["b"][seen], handed.thread))
    in_order = np.argsort(np.concatenate((seen, handed.stop)))
    in_order = in_order[np.isin(mutex[in_order], mutexes)]
    return dict(zip(mutex[in_order].tolist(), holder[in_order].tolist()))


def _deadlocks(selection: Selection, at_end: Spans) -> Iterator[Finding]:
    """Cycles of threads that wait, with no deadline, for each other's mutex or end."""
    process = selection.process
    stuck = at_end[one_of(at_end.state, State.MUTEX, State.JOIN, State.RESUME)]
    if len(stuck) < 2:
        return
    stuck = stuck[process.waits.deadlines(stuck.event) == NO_DEADLINE]
    objects = process.records["a"][stuck.event]
    holders = _holders(process, np.unique(objects[stuck.state == State.MUTEX]), selection.stop - 1)
    waits = {thread: (state, event, holders.get(awaited) if state == State.MUTEX else awaited)
             for thread, state, event, awaited in zip(*(
                 column.tolist() for column in (stuck.thread, stuck.state, stuck.event, objects)))}

    def edge(thread: int) -> str:
        state, event, other = waits[thread]
        label = process.label(other or IDLE)
        awaited = {State.JOIN: f"{label} to end", State.RESUME: f"its coroutine {label}"}.get(
            state, f"{process.awaited(state, event)}, held by {label}")
        return (f"{process.label(thread)} waits{_place(process, event)} for {awaited}, "
                f"since {_moment(process, event)}")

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
                _some([edge(member) for member in cycle[:2 * _EXAMPLES]], len(cycle)),
                "Take mutexes in the same order everywhere, and hold none across a join.",
                cycle, [process.first + waits[member][1] for member in cycle])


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
    return [harm(index) for index in harmed[:_EXAMPLES - 2]], len(harmed)


def _hogs(selection: Selection, threshold: int) -> Iterator[Finding]:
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
        evidence = [f"it ran from {_moment(process, start)} to {_moment(process, stop)}"]
        if place := _place(process, before):
            evidence.append(f"before that it last waited{place}")
        if place := _place(process, after):
            evidence.append(f"it next waited{place}")
        for mark in start + np.flatnonzero(process.kind[start:stop] == Kind.MARK)[-1:]:
            evidence.append(f'its last mark was "{printable(process.text(mark))}"')
        if (times := int(np.count_nonzero(spans.thread[runs] == thread))) > 1:
            evidence.append(f"it had {times:,} runs of {duration(threshold)} or more")
        yield Finding(
            "hog", f"{process.label(thread)} kept the processor for {duration(lasted[longest])}",
            evidence + _some(victims, how_many),
            "It computed, or blocked in a real system call such as sleep() or read(). "
            "Yield in long loops, and wait only through Weft.",
            [thread], [process.first + start, process.first + stop])


def _commonest(values: Array) -> tuple[int, int]:
    """The index of the first of the most frequent value, and how often it occurs."""
    _, first, counts = np.unique(values, return_index=True, return_counts=True)
    return int(first[counts.argmax()]), int(counts.max())


def _contended_mutexes(selection: Selection) -> Iterator[Finding]:
    """Mutexes that were waited for often, and for much of the window."""
    process, records = selection.process, selection.process.records
    waits = selection.spans_in(State.MUTEX)
    lasted = selection.times(waits.stop) - selection.times(waits.start)
    mutexes, which, counts = np.unique(records["a"][waits.event], return_inverse=True,
                                       return_counts=True)
    totals, window = np.bincount(which, lasted), selection.stop_time - selection.start_time
    contended = np.flatnonzero((counts >= _CONTENDED_WAITS)
                               & (totals >= max(window * _CONTENDED_SHARE, _CONTENDED_TOTAL)))
    for index in contended[np.argsort(-totals[contended], kind="stable")][:2 * _EXAMPLES]:
        these, lengths = waits[which == index], lasted[which == index]
        threads, worst = np.unique(these.thread).tolist(), int(lengths.argmax())
        usual, times = _commonest(records["b"][these.event])
        evidence = [
            f"{count(len(threads), 'thread')} waited {duration(totals[index])} in all, "
            f"in a trace of {duration(window)}",
            f"the longest wait was {duration(lengths[worst])}, by "
            f"{process.label(these.thread[worst])} from {_moment(process, these.event[worst])}"]
        if place := _place(process, these.event[usual]):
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


def _never_joined(selection: Selection, at_end: Spans) -> Iterator[Finding]:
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
    joined = records["a"][process.spans.event[process.spans.state == State.JOIN]]
    zombies = zombies[np.isin(zombies.thread, selection.threads)
                      & ~np.isin(zombies.thread, coroutines) & ~np.isin(zombies.thread, joined)]
    if not len(zombies):
        return

    def story(thread: int, ended: int) -> str:
        made = creations[records["thread"][creations] == thread]
        born = "".join(f", created by {process.label(records['a'][at])}{_place(process, at)},"
                       for at in made[-1:])
        return f"{process.label(thread)}{born} has been a zombie since {_moment(process, ended)}"

    oldest = zombies[:_EXAMPLES]
    yield Finding(
        "never-joined", f"{count(len(zombies), 'thread')} ended, and nobody joined "
        + ("it" if len(zombies) == 1 else "them"),
        _some(list(map(story, oldest.thread, oldest.event)), len(zombies)),
        "A zombie's memory is never freed. Join the thread, or make it not joinable.",
        zombies.thread.tolist(), [process.first + event for event in oldest.event.tolist()])
