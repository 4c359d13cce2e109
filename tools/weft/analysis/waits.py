"""Joins the `timer` and `watch` records to the waits that they describe."""

import numpy as np

from weft.trace.format import PARKED_DETAILS, Array, Kind, one_of

NO_DEADLINE = np.iinfo(np.int64).max


class Waits:
    """Looks up a wait by the position of its `park`, or of its `present` in a census."""

    def __init__(self, records: Array, kind: Array, origin: int) -> None:
        self._records, self._origin = records, origin
        anchors = np.flatnonzero(~one_of(
            kind, Kind.TIMER, Kind.WATCH, Kind.OWNER, Kind.NAME, Kind.TEXT, Kind.SHARED_STACK))
        self._timers, self._timed = self._attach(np.flatnonzero(kind == Kind.TIMER), anchors)
        self._watches, self._watched = self._attach(np.flatnonzero(kind == Kind.WATCH), anchors)

    def _attach(self, notes: Array, anchors: Array) -> tuple[Array, Array]:
        """Each note belongs to the parked `present` just before it, or the `park` just after."""
        if not len(anchors):
            return notes[:0], notes[:0]
        kind, thread = self._records["kind"], self._records["thread"]
        following = anchors.searchsorted(notes)
        before, after = anchors.take([following - 1, following], mode="clip")
        in_census = ((kind[before] == Kind.PRESENT) & (thread[before] == thread[notes])
                     & one_of(self._records["detail"][before], *PARKED_DETAILS))
        wait = np.where(in_census, before, after)
        attached = in_census | ((kind[after] == Kind.PARK) & (thread[after] == thread[notes]))
        return notes[attached], wait[attached]

    def deadlines(self, waits: Array) -> Array:
        """When each wait times out, in nanoseconds since the run began, or NO_DEADLINE."""
        deadlines = np.full(len(waits), NO_DEADLINE)
        if len(self._timers):
            at = self._timed.searchsorted(waits, side="right") - 1
            timed = self._timed[at] == waits
            raw = np.minimum(self._records["a"][self._timers[at[timed]]], np.uint64(2**62))
            deadlines[timed] = raw.astype(np.int64) - self._origin
        return deadlines

    def descriptors(self, waits: Array) -> tuple[Array, Array, Array]:
        """(index into `waits`, descriptor, poll events) for each descriptor that they watch."""
        first = self._watched.searchsorted(waits)
        counts = self._watched.searchsorted(waits, side="right") - first
        wait = np.repeat(np.arange(len(waits)), counts)
        nth = np.arange(len(wait)) - (np.cumsum(counts) - counts)[wait]
        watches = self._records[self._watches[first[wait] + nth]]
        return wait, watches["a"], watches["b"]
