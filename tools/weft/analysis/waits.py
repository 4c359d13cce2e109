"""Joins the `timer` and `watch` records to the waits that they describe."""

from functools import cached_property

import numpy as np

from weft.trace.format import PARKED_DETAILS, PRESENCES, Array, Kind, Reason, one_of

NO_DEADLINE = np.iinfo(np.int64).max
_NOTES = (Kind.TIMER, Kind.WATCH, Kind.OWNER, Kind.NAME, Kind.TEXT, Kind.SHARED_STACK, Kind.START,
          Kind.LABEL, Kind.CALLER, Kind.RANK, Kind.PRIORITY, Kind.POLICY)


class Waits:
    """Looks up a wait by the position of its `park`, or of its `present` in a census."""

    def __init__(self, records: Array, kind: Array, origin: int) -> None:
        self._records, self._kind, self._origin = records, kind, origin
        self._anchors = np.flatnonzero(~one_of(kind, *_NOTES))
        # A census may fall between a wait's notes and its `park`.
        self._actions = self._anchors[~one_of(kind[self._anchors], Kind.CENSUS, Kind.PRESENT)]
        self._timers, self._timed = self._attach(np.flatnonzero(kind == Kind.TIMER))

    @cached_property
    def _watches(self) -> tuple[Array, Array]:
        return self._attach(np.flatnonzero(self._kind == Kind.WATCH))

    def _attach(self, notes: Array) -> tuple[Array, Array]:
        """Each note belongs to the parked `present` just before it, or the `park` just after."""
        kind, thread = self._kind, self._records["thread"]
        before = np.append(self._anchors, 0)[self._anchors.searchsorted(notes) - 1]
        after = np.append(self._actions, 0)[self._actions.searchsorted(notes)]
        in_census = ((kind[before] == Kind.PRESENT) & (thread[before] == thread[notes])
                     & one_of(self._records["detail"][before], *PARKED_DETAILS))
        attached = in_census | ((kind[after] == Kind.PARK) & (thread[after] == thread[notes])
                                & (after > notes))
        waits = np.where(in_census, before, after)[attached]
        order = np.argsort(waits, kind="stable")
        return notes[attached][order], waits[order]

    def deadlines(self, waits: Array) -> Array:
        """When each wait times out, in nanoseconds since the run began, or NO_DEADLINE."""
        deadlines = np.full(len(waits), NO_DEADLINE)
        if len(self._timers):
            at = self._timed.searchsorted(waits, side="right") - 1
            timed = self._timed[at] == waits
            raw = np.minimum(self._records["a"][self._timers[at[timed]]], np.uint64(2**62))
            deadlines[timed] = raw.astype(np.int64) - self._origin
        return deadlines

    def lateness(self, waits: Array, began: Array, ended: Array) -> Array:
        """How long after its deadline, or its start if that is later, each wait ended."""
        deadlines = self.deadlines(waits)
        return np.where(deadlines == NO_DEADLINE, 0, ended - np.maximum(deadlines, began))

    def descriptors(self, waits: Array) -> tuple[Array, Array, Array]:
        """(index into `waits`, descriptor, poll events) for each descriptor that they watch."""
        notes, watched = self._watches
        stop = watched.searchsorted(waits, side="right")
        # A wait that a pending interrupt cut short leaves watches but no `park`. So take only as
        # many of the latest as this wait says it has.
        kind, detail, awaited = (self._records[field][waits] for field in ("kind", "detail", "a"))
        reason = np.where(kind == Kind.PRESENT, detail // PRESENCES, detail)
        expected = np.where(reason == Reason.POLL, awaited.astype(np.uint32),
                            one_of(reason, Reason.READ, Reason.WRITE))
        counts = np.minimum(stop - watched.searchsorted(waits), expected)
        first = stop - counts
        wait = np.repeat(np.arange(len(waits)), counts)
        nth = np.arange(len(wait)) - (np.cumsum(counts) - counts)[wait]
        watches = self._records[notes[first[wait] + nth]]
        return wait, watches["a"], watches["b"]
