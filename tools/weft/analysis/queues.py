"""The scheduler's queues at any instant, rebuilt from the spans."""

from dataclasses import dataclass

import numpy as np

from weft.analysis.ranks import Ranks
from weft.analysis.spans import Spans, State, is_waiting, starts_of_runs
from weft.analysis.waits import NO_DEADLINE, Waits
from weft.trace.format import Array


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


def _order_of_arrival(spans: Spans) -> Array:
    order: Array = np.lexsort((spans.event, entered(spans)))
    return order


def current_spans(spans: Spans, position: int) -> Spans:
    """Each thread's span just after `position`, in the order that the threads entered them."""
    begun = entered(spans) <= position
    is_last = np.roll(starts_of_runs(spans.thread) | ~begun, -1)
    current = spans[np.flatnonzero(begun & is_last)]
    return current[_order_of_arrival(current)]


class Lineup:
    """Which queues some spans stand in, and in what order. Each queue is an array of indices.

    Two spans keep their order for as long as both last. So the spans may be of any stretch of
    time, and a queue at one instant is those of its spans that are current then.
    """

    def __init__(self, spans: Spans, waits: Waits, ranks: Ranks) -> None:
        arrivals = _order_of_arrival(spans)
        state = spans.state[arrivals]
        runnable = arrivals[state == State.RUNNABLE]
        self.run_queue: Array = runnable[ranks.order(spans[runnable])]
        self.zombies: Array = arrivals[state == State.ZOMBIE]
        self.waiting: Array = arrivals[is_waiting(state)]

        deadlines = waits.deadlines(spans.event[self.waiting])
        soonest = np.argsort(deadlines, kind="stable")[:np.count_nonzero(deadlines != NO_DEADLINE)]
        self.sleepers: Array = self.waiting[soonest]
        self.deadlines: Array = deadlines[soonest]  # Of each sleeper.

        wait, descriptors, poll_events = waits.descriptors(spans.event[self.waiting])
        lowest = np.argsort(descriptors, kind="stable")
        self.watchers: Array = self.waiting[wait[lowest]]  # Once for each descriptor watched.
        self.descriptors: Array = descriptors[lowest]  # Of each watcher.
        self.poll_events: Array = poll_events[lowest]


def queues_of(current: Spans, waits: Waits, ranks: Ranks, running: int) -> Queues:
    """The queues at the instant that `current_spans` gave `current` for."""
    lineup, thread = Lineup(current, waits, ranks), current.thread
    descriptors: dict[int, list[int]] = {}
    for descriptor, watcher in zip(lineup.descriptors.tolist(), thread[lineup.watchers].tolist()):
        descriptors.setdefault(descriptor, []).append(watcher)
    return Queues(
        running=running if running >= 0 else None,
        run_queue=thread[lineup.run_queue].tolist(),
        sleepers=list(zip(thread[lineup.sleepers].tolist(), lineup.deadlines.tolist())),
        descriptors=descriptors,
        waiting=dict(zip(thread[lineup.waiting].tolist(),
                         map(State, current.state[lineup.waiting].tolist()))),
        zombies=thread[lineup.zombies].tolist())
