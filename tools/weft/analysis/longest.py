"""The longest waits of each kind."""

from dataclasses import dataclass

import numpy as np

from weft import progress
from weft.analysis.selection import Selection
from weft.analysis.spans import Spans, State
from weft.analysis.standing import Standing
from weft.trace.format import IDLE, Array, Cause, Kind, Reason

EACH = 3  # How many of each kind are listed.
_ALIASES = {"read": "accept", "write": "connect"}  # What some of these waits prove to be.
_ALIASED = 100  # How many of them are kept until then.
_ON_TIME = 1_000_000  # Nanoseconds. Every timer is a little late.
# A thread chooses these, or is not waiting at all.
_UNRANKED = [Reason.SLEEP, Reason.NAP, Reason.RESUME, Reason.SUSPENDED, Reason.EVENT_LOOP,
             State.RUNNING, State.ZOMBIE, State.EPOLL, State.OS_SLEEP, State.ABSENT]
_OUTCOMES = {Cause.TIMER: "timed out", Cause.DESCRIPTOR: "became ready",
             Cause.INTERRUPT: "interrupted"}


@dataclass(frozen=True)
class Wait:
    """`kind` is a reason for waiting, "accept", "connect", "run queue" or "late timer"."""

    kind: str
    thread: int
    who: str
    what: str
    site: str
    function: str
    event: int
    duration_ns: int
    outcome: str


def _largest(values: Array, most: int) -> Array:
    """The indices of the `most` largest values above zero; of equal ones, the first."""
    least = np.partition(values, -most)[-most] if len(values) > most else 0
    chosen = np.flatnonzero(values >= max(least, 1))
    largest: Array = chosen[np.argsort(-values[chosen], kind="stable")[:most]]
    return largest


def lateness(standing: Standing, timed_out: Spans) -> Array:
    """How long after its deadline each of these waits was ended by its timer."""
    process = standing.process
    return process.waits.lateness(timed_out.event, process.time[timed_out.start],
                                  process.time[timed_out.stop])


def timeouts(selection: Selection, spans: Spans) -> Spans:
    """Those of `spans` that a timer ended inside the window."""
    process = selection.process
    waits = spans[np.flatnonzero((spans.state < State.RUNNING) & (spans.state != Reason.NAP)
                                 & (spans.stop < selection.stop))]
    return waits[np.flatnonzero((process.kind[waits.stop] == Kind.WAKE)
                                & (process.records["detail"][waits.stop] == Cause.TIMER))]


def _outcome(selection: Selection, state: int, stop: int) -> str:
    process = selection.process
    if stop >= selection.stop:
        return "still waiting"
    end = process.records[stop]
    if state == State.RUNNABLE or end["kind"] != Kind.WAKE:
        return "ran" if end["kind"] == Kind.SWITCH else "ended"
    return _OUTCOMES.get(end["detail"]) or f"woken by {process.label(end['a'])}"


def longest_waits(selection: Selection, standing: Standing | None = None) -> list[Wait]:
    """The few longest of each kind. The kind with the very longest comes first."""
    standing, process = standing or Standing(selection), selection.process
    best: dict[str, list[tuple[int, int, int, int, int]]] = {}
    # To be listed, a span must beat this. So after the first batch few need a second look.
    floor = np.zeros(len(State), np.int64)
    floor[_UNRANKED] = np.iinfo(np.int64).max

    def enter(kind: str, spans: Spans, lengths: Array) -> int:
        most = _ALIASED if kind in _ALIASES else EACH
        chosen = _largest(lengths, most)
        columns = (-lengths, spans.event, spans.thread, spans.state, spans.stop)
        entries = zip(*(column[chosen].tolist() for column in columns))
        best[kind] = sorted([*best.get(kind, []), *entries])[:most]
        return -best[kind][-1][0] if len(best[kind]) == most else 0

    def selected(spans: Spans) -> Array:
        chosen: Array = selection.chosen[process.threads.searchsorted(spans.thread)]
        chosen &= (spans.start < selection.stop) & (spans.stop >= selection.first)
        chosen &= spans.thread != IDLE
        return chosen

    for part in progress.chunks("ranking waits", len(process.spans) * process.has_scheduler):
        spans = process.spans[part]
        lengths = standing.lengths(spans)
        rivals = np.flatnonzero(lengths > floor.take(spans.state))
        rivals = rivals[selected(spans[rivals])]
        for state in np.flatnonzero(np.bincount(spans.state[rivals])).tolist():
            these = rivals[spans.state[rivals] == state]
            kind = "run queue" if state == State.RUNNABLE else State(state).word
            floor[state] = enter(kind, spans[these], lengths[these])
        timed_out = timeouts(selection, spans[np.flatnonzero(lengths >= _ON_TIME)])
        if len(timed_out := timed_out[selected(timed_out)]):
            late = lateness(standing, timed_out)
            enter("late timer", timed_out, late * (late >= _ON_TIME))

    for kind, alias in _ALIASES.items():
        both = best.pop(kind, [])
        others = [e for e in both if process.activity(e[3], e[1]).startswith(alias)]
        best |= {alias: others[:EACH], kind: [e for e in both if e not in others][:EACH]}
    ranked = [(kind, entry) for kind in sorted(best, key=lambda kind: best[kind][:1])
              for entry in best[kind]]
    process.look_up_sites(np.array([event for _, (_, event, *_) in ranked], np.int64))
    return [Wait(kind, thread, process.label(thread), standing.activity(state, event),
                 process.site(event) * (kind != "run queue"),
                 process.function(event) * (kind != "run queue"),
                 process.first + (stop if kind == "late timer" else event),
                 -length, "fired" if kind == "late timer" else _outcome(selection, state, stop))
            for kind, (length, event, thread, state, stop) in ranked]
