"""Timers that fired late, and long waits in the run queue, for which no hog is to blame."""

from collections.abc import Iterator

import numpy as np

from weft.analysis.findings.evidence import EXAMPLES, Finding, at_line, linux_says, moment, some
from weft.analysis.findings.inquiry import Inquiry
from weft.analysis.findings.turns import Turns
from weft.analysis.longest import lateness, timeouts
from weft.analysis.process import Process
from weft.analysis.spans import State
from weft.text import count, duration
from weft.trace.format import IDLE, Cause, Kind

_HOGS = 4  # A delay counts from this many times the limit for a hog, as nobody is named for it.
_EXAMINED = 100  # How many stretches of time.
_STOPPED = ("No thread is to blame. The process was stopped by a signal or a debugger, or the "
            "machine was suspended, swapping or overloaded.")


def _standstill(inquiry: Inquiry, turns: Turns) -> str:
    """Says so if one turn, which was no fault of its thread, fills most of a delay."""
    process, longest = inquiry.process, int(turns.length.argmax())
    thread, start, stop = turns.thread[longest], turns.start[longest], turns.stop[longest]
    if turns.length[longest] < max(turns.length.sum() / 2, (_HOGS - 1) * inquiry.hog):
        return ""
    if thread == IDLE:
        return (f"no thread ran from {moment(process, start)} to {moment(process, stop)}: "
                "the idle thread was in the OS for longer than it asked")
    _, (away,), (blocked,) = inquiry.usage.of_runs(np.array([start]), np.array([stop]))
    # A thread that computed for long on a share of a busy machine did not stand still.
    computed = process.time[stop] - process.time[start] - away
    if not blocked and computed < min(away, inquiry.hog // 2) and thread not in inquiry.blamed:
        return (f"Linux ran other processes for {duration(away)}, while it was the turn of "
                f"{process.label(thread)} from {moment(process, start)}")
    return ""


def _woken_by(process: Process, position: int) -> str:
    """What began a stay in the run queue, if it was a timer or a thread."""
    wake = process.records[position]
    if wake["kind"] != Kind.WAKE or wake["detail"] not in (Cause.TIMER, Cause.THREAD):
        return ""
    if wake["detail"] == Cause.THREAD:
        return f", when {process.label(wake['a'])} woke it"
    waits = process.ended_at(wake["thread"], position)
    place = at_line(process, waits[-1]) if len(waits) else ""
    return f", so its timer{place} took effect that late"


def stopped_now(inquiry: Inquiry) -> Iterator[Finding]:
    """A live program whose idle thread should have woken somebody long ago."""
    process, standing = inquiry.process, inquiry.standing
    if not standing.is_live or standing.running != IDLE or not len(standing.waiting):
        return
    first = standing.deadlines.argmin()
    thread, event = int(standing.waiting.thread[first]), int(standing.waiting.event[first])
    late = standing.now - max(int(standing.deadlines[first]), inquiry.selection.stop_time)
    if late >= _HOGS * inquiry.hog:
        yield Finding("stall", f"the whole process has stood still for {duration(late)}",
                      [f"the timer of {process.label(thread)}{at_line(process, event)} is that "
                       "much overdue", *linux_says(process.file.os_state())],
                      _STOPPED, [thread], [process.first + standing.position])


def delays(inquiry: Inquiry) -> Iterator[Finding]:
    """Either the whole process stood still, or too many threads wanted the processor."""
    process, standing = inquiry.process, inquiry.standing
    timers = timeouts(inquiry.selection, inquiry.long)
    queued = inquiry.long[inquiry.long.state == State.RUNNABLE]
    delay = np.concatenate((lateness(standing, timers) if len(timers) else timers.stop,
                            process.durations(queued)))
    thread, event, stop = (np.concatenate((getattr(timers, column), getattr(queued, column)))
                           for column in ("thread", "event", "stop"))
    ended = process.time[stop]

    def story(index: int) -> str:
        who, length = process.label(thread[index]), duration(delay[index])
        if index >= len(timers):
            return (f"{who} sat in the run queue for {length}, from "
                    f"{moment(process, event[index])}{_woken_by(process, event[index])}")
        return (f"the timer of {who}{at_line(process, event[index])} fired {length} late, at "
                f"{moment(process, stop[index])}")

    left = np.flatnonzero(delay >= _HOGS * inquiry.hog)
    left = left[np.argsort(-delay[left], kind="stable")]
    reported = set()
    for _ in range(_EXAMINED):
        if not len(left):
            return
        worst = left[0]
        began = ended[worst] - delay[worst]
        meanwhile = (ended[left] > began) & (ended[left] - delay[left] < ended[worst])
        these, left = left[meanwhile], left[~meanwhile]
        turns = Turns(process, began, ended[worst])
        hogged = turns.length[turns.length >= inquiry.hog].sum()
        still = turns.length.max()
        if cause := _standstill(inquiry, turns):
            kind, summary = "stall", f"the whole process stood still for {duration(still)}"
            evidence = [cause]
            advice = _STOPPED
        elif inquiry.has_policy or hogged > delay[worst] / 2:
            continue  # Waiting is what a policy deals out, and a hog has its own finding.
        else:
            kind = "overload"
            summary = f"threads waited up to {duration(delay[worst])} for the processor"
            shares = np.bincount(inquiry.role_of(turns.thread), turns.length)
            evidence = [f"meanwhile {count(len(turns.thread), 'turn')} were taken; "
                        f"{inquiry.role_names[shares.argmax()]} had {duration(shares.max())} "
                        "of the time"]
            advice = ("No one turn was long, but there were too many. Do less in each, or spread "
                      "the threads over more processes.")
        if kind not in reported:
            reported.add(kind)
            # The worst of each role, or a crowd would hide the one thread that matters.
            firsts = np.sort(np.unique(inquiry.role_of(thread[these]), return_index=True)[1])
            stories = some(list(map(story, these[firsts[:EXAMPLES]])), len(these))
            at = stop[worst] if worst < len(timers) else event[worst]
            yield Finding(kind, summary, stories + evidence, advice,
                          list(dict.fromkeys(thread[np.append(these[firsts], these)].tolist())),
                          [process.first + int(at)])
