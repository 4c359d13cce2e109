"""The scheduler's queues at any instant, rebuilt from the spans."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from weft.analysis.spans import Spans, State, is_waiting, starts_of_runs
from weft.analysis.waits import NO_DEADLINE
from weft.trace.format import Array, Kind

if TYPE_CHECKING:
    from weft.analysis.process import Process


@dataclass(frozen=True)
class Queues:
    """Thread ids, as they stand just after one event."""

    running: int | None
    run_queue: list[int]  # The next to run comes first.
    sleepers: list[tuple[int, int]]  # (thread, deadline) of each timed wait, soonest first.
    descriptors: dict[int, list[int]]  # Who waits for each descriptor, longest first.
    waiting: dict[int, State]  # Every parked thread, and why.
    zombies: list[int]


def entered(spans: Spans) -> Array:
    """The position from which each span is its thread's entry in the queues.

    That is the `park`, although the thread runs on until the switch; or the trace's start, for a
    thread that is first heard of in a census.
    """
    return np.minimum(spans.event, spans.start)


def current_spans(process: Process, position: int) -> Spans:
    """Each thread's span just after `position`, in the order that the threads entered them."""
    begun = entered(process.spans) <= position
    is_last = np.roll(starts_of_runs(process.spans.thread) | ~begun, -1)
    spans = process.spans[np.flatnonzero(begun & is_last)]
    return spans[np.lexsort((spans.event, entered(spans)))]


def running_thread(process: Process, positions: Array) -> Array:
    """Who has the processor just after each of `positions`; -1 if the trace does not say."""
    switches = process.where(Kind.SWITCH)
    if len(switches):
        first = process.records["thread"][switches[0]]
    else:
        first = next(iter(process.spans.thread[process.spans.state == State.RUNNING]), -1)
    holders = np.append(np.int64(first), process.records["a"][switches].astype(np.int64))
    threads: Array = holders[switches.searchsorted(positions, side="right")]
    return threads


def queues_at(process: Process, event: int) -> Queues:
    """The queues just after event number `event`."""
    position = event - process.first
    if not 0 <= position < len(process):
        raise IndexError(f"the trace has no event {event}")
    spans = current_spans(process, position)
    waits = spans[is_waiting(spans.state)]
    deadlines = process.waits.deadlines(waits.event)
    soonest = np.argsort(deadlines, kind="stable")[:np.count_nonzero(deadlines != NO_DEADLINE)]
    descriptors: dict[int, list[int]] = {}
    for wait, descriptor, _ in zip(*process.waits.descriptors(waits.event)):
        descriptors.setdefault(int(descriptor), []).append(int(waits.thread[wait]))
    running = int(running_thread(process, np.array([position]))[0])
    return Queues(
        running=running if running >= 0 else None,
        run_queue=spans.thread[spans.state == State.RUNNABLE].tolist(),
        sleepers=list(zip(waits.thread[soonest].tolist(), deadlines[soonest].tolist())),
        descriptors=dict(sorted(descriptors.items())),
        waiting=dict(zip(waits.thread.tolist(), map(State, waits.state.tolist()))),
        zombies=spans.thread[spans.state == State.ZOMBIE].tolist())
