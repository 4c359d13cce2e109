"""Who occupies each shared stack, and what the moves cost."""

from dataclasses import dataclass

import numpy as np

from weft.analysis.process import Process
from weft.analysis.spans import starts_of_runs
from weft.trace.format import Array, Kind, one_of


@dataclass(frozen=True)
class Tenancies:
    """`thread[i]` had its bytes on `stack[i]` from position `start[i]` to `stop[i]`."""

    stack: Array
    thread: Array
    start: Array
    stop: Array


def tenancies(process: Process) -> Tenancies:
    """Every stay on a shared stack. One ends with the next copy, or when its thread does."""
    records, kind = process.records, process.kind
    moves = np.flatnonzero(one_of(kind, Kind.COPY_IN, Kind.COPY_OUT)
                           | ((kind == Kind.SHARED_STACK) & (records["detail"] == 1)))
    moves = moves[np.argsort(records["a"][moves], kind="stable")]
    # A census only repeats who the occupant is, unless it is the first word of this stack.
    moves = moves[(kind[moves] != Kind.SHARED_STACK) | starts_of_runs(records["a"][moves])]
    stop = np.roll(moves, -1)
    stop[np.roll(starts_of_runs(records["a"][moves]), -1)] = len(process)
    arrivals = kind[moves] != Kind.COPY_OUT
    start, stop = moves[arrivals], stop[arrivals]
    thread = records["thread"][start]

    ends = np.flatnonzero(one_of(kind, Kind.EXIT, Kind.REAP))
    if len(ends):
        # One sorted key of (thread, position) finds each occupant's next end in a single search.
        keys = np.sort(records["thread"][ends].astype(np.int64) << 31 | ends)
        found = keys.take(keys.searchsorted(thread.astype(np.int64) << 31 | start), mode="clip")
        end = found & (2**31 - 1)
        stop = np.where((found >> 31 == thread) & (end > start), np.minimum(stop, end), stop)
    return Tenancies(records["a"][start], thread, start, stop)
