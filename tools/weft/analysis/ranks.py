"""Joins the `rank` records to the stays in the run queue that they place."""

import numpy as np

from weft.analysis.spans import Spans
from weft.trace.format import Array, Kind

_UNRANKED = np.iinfo(np.int64).max


class Ranks:
    """The order of the run queue under a policy."""

    def __init__(self, records: Array, kind: Array) -> None:
        self._records, self._kind = records, kind
        at = np.flatnonzero(kind == Kind.RANK)
        self._keys = np.sort(self._key(records["thread"][at], at))

    @staticmethod
    def _key(threads: Array, positions: Array) -> Array:
        """One number that sorts by thread, and then by position."""
        keys: Array = threads.astype(np.int64) << 31 | positions
        return keys

    def order(self, runnable: Spans) -> Array:
        """How to sort spans that are in order of arrival. Any with no rank stay at the back."""
        if not len(self._keys):
            return np.arange(len(runnable))
        # One that is switched away from has just been ranked. Any other is about to be.
        left = self._kind[runnable.event] == Kind.SWITCH
        index = self._keys.searchsorted(self._key(runnable.thread, runnable.event)) - left
        found = self._keys[index.clip(0, len(self._keys) - 1)]
        position = found & (1 << 31) - 1
        ranked = ((found >> 31 == runnable.thread) & (position < runnable.stop)
                  & (left == (position < runnable.event)))
        rank, arrival = (np.where(ranked, self._records[field][position].astype(np.int64),
                                  _UNRANKED) for field in "ab")
        order: Array = np.lexsort((arrival, rank))
        return order
