"""Turns events into spans: stretches in which one thread stays in one state."""

from dataclasses import dataclass, fields
from enum import IntEnum, auto

import numpy as np

from weft import progress
from weft.trace.format import (COROUTINE, IDLE, Array, Kind, Presence, Reason, one_of,
                               present_detail)


class State(IntEnum):
    """What a thread is doing. First come the waits: one for each `Reason`, and equal to it."""

    _ignore_ = ["reason"]
    for reason in Reason:
        vars()[reason.name] = reason.value
    RUNNING = auto()
    RUNNABLE = auto()
    ZOMBIE = auto()
    EPOLL = auto()  # The idle thread is in epoll_wait.
    OS_SLEEP = auto()  # The idle thread sleeps in the OS, with no descriptor to watch.
    ABSENT = auto()  # The thread is gone, or it is the idle thread and has nothing to do.

    @property
    def word(self) -> str:
        """The state in a word or two."""
        special: dict[int, str] = {State.OS_SLEEP: "OS sleep", Reason.OTHER: "parked"}
        return special.get(self, self.name.lower().replace("_", " "))


def is_waiting(state: Array) -> Array:
    """Which of these states are waits."""
    return state < int(State.RUNNING)


@dataclass(frozen=True)
class Spans:
    """Parallel arrays, sorted by thread and then by time. Positions index a process's records.

    A thread runs until it switches away. So a wait's `event` is its `park`, and its `start` is
    the `switch` after that.
    """

    thread: Array
    state: Array
    event: Array  # The record that put the thread in this state.
    start: Array
    stop: Array  # The next span's start, or the number of records if the trace ends first.

    def __len__(self) -> int:
        return len(self.thread)

    def __getitem__(self, which: Array | slice) -> "Spans":
        return Spans(*(getattr(self, field.name)[which] for field in fields(self)))


_NO_CHANGE = 255


def _state_table() -> Array:
    """table[kind, detail] is the state in which a record leaves its thread."""
    table = np.full((256, 256), _NO_CHANGE, np.uint8)
    table[Kind.CREATE] = np.where(np.arange(256) & COROUTINE, Reason.SUSPENDED, State.RUNNABLE)
    table[[Kind.SWITCH, Kind.WAKE]] = State.RUNNABLE
    table[Kind.EXIT, :2] = State.ABSENT, State.ZOMBIE
    table[Kind.RANK, 1] = State.RUNNABLE  # A new span, since its place in the queue has changed.
    table[Kind.REAP] = State.ABSENT
    table[Kind.POLL_BEGIN, :2] = State.OS_SLEEP, State.EPOLL
    table[Kind.POLL_END] = State.RUNNING
    for reason in Reason:
        table[Kind.PARK, reason] = reason
        for presence, state in zip(Presence, (State.RUNNING, State.RUNNABLE, reason, State.ZOMBIE)):
            table[Kind.PRESENT, present_detail(presence, reason)] = state
    return table


_STATE_AFTER = _state_table()


def _changes(records: Array, kind: Array, wrapped: bool) -> tuple[Array, Array, Array]:
    """The (thread, state, event) of each change of state, in order. A switch makes two."""
    after = _STATE_AFTER[kind, records["detail"]]
    switches = kind == Kind.SWITCH
    made = (after != _NO_CHANGE).view(np.uint8) + switches
    # One more change comes first: whoever acts first was running when the trace began.
    acts = one_of(kind, Kind.SWITCH, Kind.CENSUS, Kind.PARK, Kind.EXIT, Kind.MARK,
                  Kind.POLL_BEGIN, Kind.POLL_END)
    done = int(acts.any())
    total = done + int(made.sum(dtype=np.int64))
    thread, state = np.empty(total, np.uint32), np.empty(total, np.uint8)
    event = np.empty(total, np.int32)
    if done:
        thread[0], state[0], event[0] = records["thread"][acts.argmax()], State.RUNNING, 0
    for part in progress.chunks("finding states", len(records)):
        source = np.repeat(np.arange(part.stop - part.start, dtype=np.int32), made[part])
        into = slice(done, done + len(source))
        event[into], state[into] = source + part.start, after[part].take(source)
        thread[into] = records["thread"][part][source]
        arrivals = done + 1 + np.flatnonzero(source[1:] == source[:-1])
        thread[arrivals], state[arrivals] = records["a"][part][switches[part]], State.RUNNING
        done = into.stop
    # A thread whose `park` or `exit` has been overwritten would seem to yield.
    if wrapped and acts.any() and kind[first := acts.argmax()] == Kind.SWITCH:
        unknown = [0, max(int(event.searchsorted(np.int32(first))), 1)]
        return np.delete(thread, unknown), np.delete(state, unknown), np.delete(event, unknown)
    return thread, state, event


def order_by_thread(thread: Array) -> Array:
    """A stable order, in linear time: numpy sorts 16-bit keys by radix."""
    order = np.argsort(thread.astype(np.uint16), kind="stable").astype(np.int32)
    if len(thread) and thread.max() >> 16:
        order = order[np.argsort((thread >> 16).astype(np.uint16)[order], kind="stable")]
    return order


def starts_of_runs(values: Array) -> Array:
    """True wherever a value differs from the one before."""
    return np.concatenate((np.ones(min(len(values), 1), bool), values[1:] != values[:-1]))


def build_spans(records: Array, kind: Array, wrapped: bool) -> Spans:
    """Apply the rules under "Rebuilding the queues" in docs/trace-format.md to all events."""
    thread, state, event = _changes(records, kind, wrapped)
    with progress.bar("sorting by thread", 4 * len(thread)) as advance:
        order = order_by_thread(thread)
        advance(len(order))
        thread, state, event = thread[order], state[order], event[order]
        advance(len(order))
        del order

        # A census is news only about a thread that has done nothing since the trace began.
        keep = (kind[event] != Kind.PRESENT) | starts_of_runs(thread)
        if not keep.all():
            thread, state, event = thread[keep], state[keep], event[keep]
        source, first = kind[event], starts_of_runs(thread)
        start = event.copy()
        start[(source == Kind.PRESENT) & (state != State.RUNNING)] = 0
        advance(len(keep))

        # Switching away is a yield, unless the thread has just parked or ended.
        leaves = (source == Kind.SWITCH) & (state == State.RUNNABLE)
        state[leaves & (thread == IDLE)] = State.ABSENT
        no_yield = leaves & ~first & (np.roll(state, 1) != State.RUNNING)
        delayed = no_yield[1:] & one_of(source[:-1], Kind.PARK, Kind.EXIT, Kind.REAP)
        np.copyto(start[:-1], event[1:], where=delayed)
        if no_yield.any():
            keep = ~no_yield
            thread, state, event, start = thread[keep], state[keep], event[keep], start[keep]

        stop = np.roll(start, -1)
        stop[np.roll(starts_of_runs(thread), -1)] = len(records)
    return Spans(thread, state, event, start, stop)
