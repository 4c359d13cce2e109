"""Who holds each lock, from when to when."""

from dataclasses import dataclass

import numpy as np

from weft.analysis.spans import Spans, order_by_thread, starts_of_runs
from weft.trace.format import Array, Cause, Kind, Reason, one_of

LOCKS = (Reason.MUTEX, Reason.READ_LOCK, Reason.WRITE_LOCK)


@dataclass(frozen=True)
class Holds:
    """`thread[i]` held `lock[i]` from position `start[i]` to `stop[i]`.

    They are sorted by lock and then by start. One that began before a wrapped trace starts at 0,
    and one that was never released stops at the number of records.
    """

    lock: Array  # Its address.
    reason: Array  # That of a wait for such a hold: one of LOCKS, or a semaphore used as a lock.
    thread: Array
    start: Array
    stop: Array

    def __len__(self) -> int:
        return len(self.lock)

    def __getitem__(self, which: Array | slice) -> "Holds":
        return Holds(self.lock[which], self.reason[which], self.thread[which], self.start[which],
                     self.stop[which])

    def at(self, position: int) -> "Holds":
        """Those in force just after `position`."""
        return self[(self.start <= position) & (self.stop > position)]

    def of(self, lock: int) -> "Holds":
        """Those of one lock."""
        address = np.uint64(lock)
        first, stop = self.lock.searchsorted(address), self.lock.searchsorted(address, "right")
        return self[int(first):int(stop)]


def _ends_of_runs(starts: Array) -> Array:
    return np.roll(starts, -1)


def _by_lock(lock: Array) -> Array:
    return np.argsort(lock, kind="stable")


def _recorded(records: Array, kind: Array, wrapped: bool) -> Holds:
    """Pairs each thread's `acquire` and `release` records, lock by lock."""
    at = np.flatnonzero(one_of(kind, Kind.ACQUIRE, Kind.RELEASE, Kind.OWNER)).astype(np.int32)
    # An `owner` record tells of a hold whose `acquire` a wrapped trace has lost.
    seen = kind[at] == Kind.OWNER
    thread = records["thread"][at]
    thread[seen] = records["b"][at[seen]]
    order = order_by_thread(thread)
    order = order[_by_lock(records["a"][at[order]])]
    at, thread, seen = at[order], thread[order], seen[order]
    lock, reason = records["a"][at], records["detail"][at]
    shared = one_of(reason[seen], Reason.READ_LOCK, Reason.WRITE_LOCK)
    reason[seen] = np.where(shared, Reason.WRITE_LOCK, Reason.MUTEX)
    first = starts_of_runs(lock) | starts_of_runs(thread)

    # A thread may take several shares or units, so those are counted.
    step = (kind[at] == Kind.ACQUIRE).view(np.int8) - (kind[at] == Kind.RELEASE)
    holding = step >= 0
    counted = np.flatnonzero(one_of(reason, Reason.READ_LOCK, Reason.SEMAPHORE))
    is_lock = one_of(reason, *LOCKS, Reason.SEMAPHORE)
    if len(counted):
        begins = starts_of_runs(lock[counted]) | starts_of_runs(thread[counted])
        total, group = np.cumsum(step[counted], dtype=np.int32), np.cumsum(begins) - 1
        opening = step[counted][begins]
        depth = total - (total[begins] - opening - (wrapped & (opening <= 0)))[group]
        holding[counted] = depth > 0
        # A semaphore is a lock if each thread takes one unit and gives it back, by turns.
        units = counted[reason[counted] == Reason.SEMAPHORE]
        only_gives = (step[counted] < 0) & begins & _ends_of_runs(begins)
        signals = lock[counted[(depth < 0) | (depth > 1) | only_gives]]
        is_lock[units] = ~np.isin(lock[units], np.unique(signals))

    inherited = first & (step <= 0)
    opens = np.flatnonzero(is_lock & (inherited | holding & (first | ~np.roll(holding, 1))))
    closes = np.flatnonzero(~holding | _ends_of_runs(first))
    closes = closes[closes.searchsorted(opens)]
    holds = Holds(lock[opens], reason[opens], thread[opens],
                  np.where(inherited[opens], 0, at[opens]),
                  np.where(holding[closes], len(records), at[closes]))
    holds = holds[np.argsort(holds.start, kind="stable")]
    holds = holds[_by_lock(holds.lock)]
    # A mutex may be destroyed while it is held, and its address used for another.
    replaced = np.flatnonzero((holds.lock[:-1] == holds.lock[1:])
                              & (holds.reason[:-1] == Reason.MUTEX))
    holds.stop[replaced] = np.minimum(holds.stop[replaced], holds.start[replaced + 1])
    return holds


def _sighted(records: Array, kind: Array, spans: Spans) -> Holds:
    """Format 1 names a holder only when a thread begins to wait, and when a waiter takes over."""
    waits = spans[np.flatnonzero(spans.state == Reason.MUTEX)]
    ends = waits.stop.clip(max=len(records) - 1)
    handed = waits[(waits.stop < len(records)) & (kind[ends] == Kind.WAKE)
                   & (records["detail"][ends] == Cause.THREAD)]
    seen = np.flatnonzero(kind == Kind.OWNER)
    # The holder can change only by a hand-over, for as long as somebody waits.
    at = np.concatenate((seen, handed.stop, waits.event))
    lock = records["a"][np.concatenate((seen, handed.event, waits.event))]
    thread = np.concatenate((records["b"][seen].astype(np.uint32), handed.thread, waits.thread))
    known_until = np.concatenate((seen + 1, handed.stop + 1, waits.stop))
    order = np.lexsort((at, lock))
    offset = np.cumsum(starts_of_runs(lock[order])) << 32  # Restarts the maximum at each lock.
    known_until = np.maximum.accumulate(known_until[order] + offset) - offset

    names_holder = order < len(seen) + len(handed)
    goes_on = (~starts_of_runs(lock[order]) & (at[order] < np.roll(known_until, 1)))
    is_hand_over = names_holder & (order >= len(seen))
    latest = np.maximum.accumulate(np.where(names_holder, np.arange(len(order)), 0))
    is_news = np.roll(thread[order][latest], 1) != thread[order]
    breaks = np.flatnonzero(starts_of_runs(lock[order]) | is_hand_over
                            | names_holder & (is_news | ~goes_on))
    stop = known_until[np.append(breaks, len(order))[1:] - 1]
    start, lock = at[order[breaks]], lock[order[breaks]]
    stop = np.where(_ends_of_runs(starts_of_runs(lock)), stop, np.minimum(stop, np.roll(start, -1)))
    return Holds(lock, np.full(len(lock), Reason.MUTEX, np.uint8), thread[order[breaks]],
                 start, stop)[names_holder[breaks]]


def build_holds(records: Array, kind: Array, spans: Spans, wrapped: bool) -> Holds:
    """Every hold that the trace knows of."""
    if one_of(kind, Kind.ACQUIRE, Kind.RELEASE).any():
        return _recorded(records, kind, wrapped)
    return _sighted(records, kind, spans)


def failed_tries(records: Array) -> Array:
    """The positions at which a thread finds a mutex held, and does not go on to wait for it."""
    at = np.flatnonzero(records["kind"][:-1] == Kind.OWNER)
    after = records[at + 1]
    tries: Array = at[(after["kind"] != Kind.PARK) | (after["a"] != records["a"][at])]
    return tries
