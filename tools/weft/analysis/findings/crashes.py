"""Programs that a thread brought down, or that a schedule stopped because they would never end."""

from collections.abc import Iterator

import numpy as np

from weft.analysis.findings.evidence import EXAMPLES, Finding, at_line, moment, some
from weft.analysis.findings.inquiry import Inquiry
from weft.analysis.process import Process
from weft.analysis.spans import State
from weft.text import count, fatal_deed, printable
from weft.trace.format import Array, Kind, one_of

_RECENT = 200  # Events. A loop that is stopped as a livelock fills at least these.


def _last_line(process: Process, position: int) -> str:
    """' at main.c:7': the innermost of the user's calls that led to a crash."""
    callers = process.records[position:][process.kind[position:] == Kind.CALLER]
    calls = [call for pair in callers[["a", "b"]].tolist() for call in pair]
    users = set(process.file.sites.outside_wrappers(calls))
    return next((f" at {printable(process.file.sites[call])}" for call in calls if call in users),
                "")


def _loop(process: Process, steps: Array) -> str:
    """Where one thread's last steps were, and what they read."""
    places = dict.fromkeys(filter(None, map(process.site, steps.tolist())))
    loads = process.records["a"][steps[process.kind[steps] == Kind.LOAD]].tolist()
    names = dict.fromkeys(filter(None, map(process.file.sites.variable, loads)))
    return printable(f" at {', '.join(places)}" * bool(places)
                     + f", reading {', '.join(names)}" * bool(names))


def _livelock(inquiry: Inquiry, end: int) -> Finding:
    process, spans = inquiry.process, inquiry.standing.spans
    steps = np.flatnonzero(one_of(process.kind, Kind.LOAD, Kind.CALL, Kind.PREEMPT))[-_RECENT:]
    process.look_up_sites(steps)
    stepper = process.records["thread"][steps]
    awake = spans.thread[one_of(spans.state, State.RUNNING, State.RUNNABLE)]
    threads = np.union1d(awake, np.intersect1d(stepper, spans.thread[spans.state != State.ZOMBIE]))
    holds, evidence = process.holds.at(end), []
    for thread in threads[:EXAMPLES].tolist():
        own = holds[holds.thread == thread]
        held = [process.objects.awaited(reason, lock)
                for reason, lock in zip(own.reason.tolist(), own.lock.tolist())]
        evidence.append(f"{process.label(thread)} goes round"
                        f"{_loop(process, steps[stepper == thread][-2 * EXAMPLES:])}"
                        + f", and holds {', '.join(held)}" * bool(held))
    return Finding("livelock", f"{count(len(threads), 'thread')} kept running, and got nowhere",
                   [*some(evidence, len(threads)), f"it was stopped at {moment(process, end)}"],
                   "Each loops until another changes something, and none will. Wait on a lock or "
                   "a condition, and let go of what the other needs.",
                   threads.tolist(), [process.first + end])


def crashes(inquiry: Inquiry) -> Iterator[Finding]:
    """What the trace's last records say of why it ends."""
    process, end = inquiry.process, inquiry.standing.crash
    if end is None:
        return
    if process.kind[end] == Kind.LIVELOCK:
        yield _livelock(inquiry, end)
        return
    thread, signal = process.records[["thread", "a"]][end].tolist()
    who, switches = process.label(thread), process.switches[-1:]
    evidence = [f"it died at {moment(process, end)}"]
    evidence += [f"its last turn began at {moment(process, at)}" for at in switches]
    preempts = process.where(Kind.PREEMPT)[-EXAMPLES + 2:]
    evidence += [f"{process.label(process.records['thread'][at])} was preempted"
                 f"{at_line(process, at)}, at {moment(process, at)}" for at in preempts]
    yield Finding("crash", f"{who} {fatal_deed(signal)}{_last_line(process, end)}", evidence,
                  "A failed assertion or an escaped exception says more on stderr. For the "
                  "thread's stack, run the program under weft gdb.",
                  [thread], [process.first + end])
