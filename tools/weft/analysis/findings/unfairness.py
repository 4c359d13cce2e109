"""What a scheduling policy can do to a thread: starve it, or keep it behind a lesser one."""

from collections.abc import Iterator

import numpy as np

from weft.analysis.findings.evidence import EXAMPLES, Finding, at_line, lasted, moment, since, some
from weft.analysis.findings.inquiry import Inquiry
from weft.analysis.findings.turns import Turns
from weft.analysis.holds import LOCKS
from weft.analysis.process import Process
from weft.analysis.spans import State
from weft.text import count, duration
from weft.trace.format import IDLE, Array, Kind, Reason, one_of

_PASSED_OVER = 5  # How many more turns others must get than first come, first served would give.
_LEAST_INVERSION = 1_000_000  # Nanoseconds.
_EXAMINED = 20  # How many waits.


def _priorities(process: Process, threads: Array, position: int) -> Array:
    """The priority of each of `threads` at a position."""
    changes = process.records[np.flatnonzero(process.kind[:position + 1] == Kind.PRIORITY)[::-1]]
    known, newest = np.unique(changes["thread"], return_index=True)
    values = np.append(changes["a"][newest].astype(np.int64), 0)
    found: Array = values[np.where(np.isin(threads, known), known.searchsorted(threads), -1)]
    return found


def starvation(inquiry: Inquiry) -> Iterator[Finding]:
    """Threads that stayed in the run queue for long, while others had turn after turn."""
    process, standing, selection = inquiry.process, inquiry.standing, inquiry.selection
    if not inquiry.has_policy:
        return
    queued = inquiry.long[inquiry.long.state == State.RUNNABLE]
    lengths = process.durations(queued)
    least = min(inquiry.stuck, max(inquiry.hog, (selection.stop_time - selection.start_time) // 2))
    long = np.argsort(-lengths, kind="stable")[:np.count_nonzero(lengths >= least)]
    for index in long[:_EXAMINED]:
        start, stop = queued.start[index], queued.stop[index]
        turns = Turns(process, process.time[start], process.time[stop])
        turns_of, spans = turns.thread[turns.thread != IDLE], process.spans
        if not len(turns_of):
            continue
        rivals, times = np.unique(turns_of, return_counts=True)
        thread, rival = int(queued.thread[index]), int(rivals[times.argmax()])
        own, rivals_own = _priorities(process, np.array([thread, rival]), stop)
        ahead = np.count_nonzero((spans.state == State.RUNNABLE) & (spans.start <= start)
                                 & (spans.stop >= start))
        outranked = rivals_own > own and lengths[index] >= inquiry.stuck
        if len(turns_of) < ahead + _PASSED_OVER and not outranked:
            continue
        evidence = [f"it was ready from {since(process, queued.event[index])}",
                    f"meanwhile others had {count(len(turns_of), 'turn')}, "
                    f"{process.label(rival)} {times.max():,} of them"]
        if own != rivals_own:
            evidence.append(f"its priority is {own}, and that of {process.label(rival)} "
                            f"is {rivals_own}")
        others = [other for other in dict.fromkeys(queued.thread[long].tolist()) if other != thread]
        evidence += some([f"{process.label(other)} waited {duration(least)} or more too"
                          for other in others[:EXAMPLES - 2]], len(others))
        yield Finding(
            "starvation", f"{process.label(thread)} was passed over "
            f"{lasted(standing, lengths[index], stop)}", evidence,
            "The policy always had someone it preferred. Raise this thread's priority, or use a "
            "policy that gives every thread a share.",
            [thread, *others], [process.first + int(queued.event[index])])
        return


def inversions(inquiry: Inquiry) -> Iterator[Finding]:
    """A thread waits for a lock whose holder is kept from running by less urgent threads."""
    process, selection = inquiry.process, inquiry.selection
    if not inquiry.has_policy or not (process.kind == Kind.PRIORITY).any():
        return
    waits = process.spans[np.flatnonzero(one_of(process.spans.state, *LOCKS, Reason.SEMAPHORE))]
    waits = waits[(waits.start < selection.stop) & (waits.stop >= selection.first)
                  & inquiry.is_chosen(waits.thread)]
    lengths = process.durations(waits)
    longest = np.argsort(-lengths, kind="stable")
    longest = longest[np.sort(np.unique(waits.thread[longest], return_index=True)[1])]
    for index in longest[lengths[longest] >= _LEAST_INVERSION][:_EXAMINED]:
        thread, state, event, start, stop = (int(column[0]) for column in
                                             vars(waits[index:index + 1]).values())
        lock = int(process.records["a"][event])
        holds = process.holds.of(lock).at(event)
        if lock in inquiry.explained or not len(holds):
            continue
        holder = int(holds.thread[0])
        kept = process.spans_of(holder)
        kept = kept[kept.state == State.RUNNABLE]
        turns = Turns(process, process.time[start], process.time[min(stop, holds.stop[0])])
        if not len(kept):
            continue
        span = (kept.start.searchsorted(turns.start, "right") - 1).clip(min=0)
        displaces = (kept.stop[span] >= turns.stop) & (kept.start[span] < turns.stop)
        urgency, *others = _priorities(process, np.append(thread, turns.thread), stop - 1)
        holders = _priorities(process, np.array([holder]), start)[0]
        lesser = displaces & (np.array(others) < urgency) & (turns.thread != IDLE)
        if holders >= urgency or turns.length[lesser].sum() < lengths[index] / 2:
            continue
        inquiry.explained.add(lock)
        inquiry.blamed.update(turns.thread[lesser].tolist())
        _, away, blocked = inquiry.usage.of_runs(turns.start[lesser], turns.stop[lesser])
        taken = np.minimum(away, turns.length[lesser])[~blocked].sum()
        load = [f"for {duration(taken)} of the wait, Linux ran other processes"]
        usurper = np.flatnonzero(lesser)[turns.length[lesser].argmax()]
        yield Finding(
            "priority-inversion", f"{process.label(thread)} waited {duration(lengths[index])} "
            "behind less urgent threads",
            [f"it has priority {urgency}, and waited{at_line(process, event)} for "
             f"{process.awaited(state, event)} from {moment(process, event)}",
             f"the holder, {process.label(holder)}, has priority {holders}, and sat in the run "
             f"queue for {duration(turns.length[lesser].sum())} of that",
             f"{process.label(turns.thread[usurper])}, with priority {others[usurper]}, ran "
             f"instead from {moment(process, turns.start[usurper])}",
             *load * bool(taken > lengths[index] / 4)],
            "Let the holder inherit its waiter's priority, or share no lock between priorities.",
            [thread, holder, int(turns.thread[usurper])], [process.first + event])
