"""Totals and distributions: time by state, wake-to-run latency, occupancy over a window."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal

import numpy as np

from weft import progress
from weft.analysis.selection import Selection
from weft.analysis.spans import Spans, State, order_by_thread, starts_of_runs
from weft.trace.format import Array, Kind

Measure = Literal["time", "events"]


def elapsed(selections: Sequence[Selection]) -> int:
    """The nanoseconds that these selections cover together."""
    return max(s.stop_time for s in selections) - min(s.start_time for s in selections)


def coordinates(selection: Selection, positions: Array, measure: Measure) -> Array:
    """Positions as nanoseconds or as event numbers, held inside the window."""
    if measure == "time":
        return selection.times(positions)
    inside: Array = positions.clip(selection.first, selection.stop).astype(np.int64)
    return inside + selection.process.first


def extent(selection: Selection, measure: Measure) -> tuple[int, int]:
    """The window's two edges."""
    if measure == "time":
        return selection.start_time, selection.stop_time
    return selection.process.first + selection.first, selection.process.first + selection.stop


def time_by_state(selection: Selection, measure: Measure = "time") -> Array:
    """table[i, state] is how long `selection.threads[i]` spent in `state`."""
    process = selection.process
    table = np.zeros((len(process.threads), len(State)))
    # A span outside the window is cut to nothing, so none needs to be picked out.
    for part in progress.chunks("adding up", len(process.spans)):
        spans = process.spans[part]
        lengths = (coordinates(selection, spans.stop, measure)
                   - coordinates(selection, spans.start, measure))
        rows = np.cumsum(starts_of_runs(spans.thread), dtype=np.int32) - 1
        first = int(process.threads.searchsorted(spans.thread[0]))
        cells = table[first:first + rows[-1] + 1].reshape(-1)
        cells += np.bincount(rows * len(State) + spans.state, lengths, len(cells))
    table[:, State.ABSENT] = 0
    if len(selection.threads) == len(table):
        return table
    chosen: Array = table[process.threads.searchsorted(selection.threads)]
    return chosen


def wake_latencies(selection: Selection, measure: Measure = "time") -> tuple[Array, Array]:
    """(thread, wait) for each wake in the window: how long the thread then stayed in the queue."""
    process = selection.process
    threads, waits = [np.zeros(0, np.uint32)], [np.zeros(0, np.int64)]
    for part in progress.chunks("measuring latency", len(process.spans)):
        spans = process.spans[part]
        woken = spans[np.flatnonzero((process.kind.take(spans.event) == Kind.WAKE)
                                     & (spans.start >= selection.first)
                                     & (spans.start < selection.stop)
                                     & (spans.stop < len(process)))]
        if not selection.chosen.all():
            woken = woken[np.isin(woken.thread, selection.threads)]
        threads.append(woken.thread)
        waits.append(process.durations(woken) if measure == "time" else woken.stop - woken.start)
    return np.concatenate(threads), np.concatenate(waits)


PERCENTILES = {"p50": 50, "p90": 90, "p99": 99, "max": 100}


def _ranks(counts: Array) -> Array:
    """Nearest-rank percentiles, so that each is a value which really occurred."""
    ranks: Array = (counts[:, None] * list(PERCENTILES.values()) + 99) // 100 - 1
    return ranks


def percentiles(values: Array) -> dict[str, int]:
    """The PERCENTILES of `values`; nothing if there are none."""
    if not len(values):
        return {}
    ranks = _ranks(np.array([len(values)]))[0]
    return dict(zip(PERCENTILES, np.partition(values, ranks)[ranks].tolist()))


def percentiles_by_thread(ids: Array, threads: Array, values: Array) -> tuple[Array, Array]:
    """For each of `ids`: how many values it has, and their PERCENTILES. `threads` is sorted."""
    first = threads.searchsorted(ids)
    counts = threads.searchsorted(ids, side="right") - first
    table = np.zeros((len(ids), len(PERCENTILES)), np.int64)
    packed = np.cumsum(counts) - counts  # Where each thread's values start, without the others'.
    own = np.arange(counts.sum()) + np.repeat(first - packed, counts)
    by_value = own[np.argsort(values[own])]
    ordered = values[by_value[order_by_thread(threads[by_value])]]
    table[counts > 0] = ordered[(packed[:, None] + _ranks(counts))[counts > 0]]
    return counts, table


def occupancy(intervals: Iterable[tuple[Array, Array, Array]], keys: int,
              edges: tuple[int, int], bins: int) -> Array:
    """table[key, bin]: how many of the (key, start, stop) intervals cover that bin, on average.

    It is exact, however short or long an interval is: each end adds a step, shared between the
    two bins that it lies between, and a running sum turns the steps into levels.
    """
    steps = np.zeros(keys * (bins + 2))
    per_unit = bins / max(edges[1] - edges[0], 1)
    for key, start, stop in intervals:
        for sign, at in ((1, start), (-1, stop)):
            place = (at - edges[0]) * per_unit
            whole = place.astype(np.int64)
            slot = key * (bins + 2) + whole
            late = np.bincount(slot, place - whole, len(steps))
            steps += sign * (np.bincount(slot, minlength=len(steps)) - late + np.roll(late, 1))
    levels: Array = steps.reshape(keys, bins + 2).cumsum(axis=1)[:, :bins].round(9)
    return levels


def span_occupancy(selection: Selection, key_of: Callable[[Spans], Array], keys: int,
                   measure: Measure, edges: tuple[int, int], bins: int) -> Array:
    """The `occupancy` of a selection's spans."""
    return occupancy(((key_of(spans), coordinates(selection, spans.start, measure),
                       coordinates(selection, spans.stop, measure))
                      for spans in selection.span_batches("aggregating")), keys, edges, bins)
