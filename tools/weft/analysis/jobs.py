"""The textbook's measures of a schedule: response, turnaround and waiting time."""

from dataclasses import dataclass, fields

import numpy as np

from weft import progress
from weft.analysis.process import Process
from weft.analysis.spans import State, starts_of_runs
from weft.trace.format import IDLE, Array, Kind, Reason, one_of

UNKNOWN = -1


@dataclass(frozen=True)
class Jobs:
    """Parallel arrays, with an entry for each of `process.threads`. Times are in nanoseconds.

    A thread arrives when it is made. But one that sleeps before it first calls `weft::work`
    arrives when that sleep is due, since that is how a program says when a job comes.
    """

    thread: Array
    works: Array  # Whether it calls `weft::work`.
    arrival: Array  # UNKNOWN if the trace has lost it, and then so are the next three.
    response: Array  # From its arrival to its first run. UNKNOWN if it never ran.
    turnaround: Array  # From its arrival to its end. UNKNOWN if it did not end.
    waiting: Array  # In the run queue, since its arrival.
    preemptions: Array

    def __len__(self) -> int:
        return len(self.thread)

    def __getitem__(self, which: Array) -> "Jobs":
        return Jobs(*(getattr(self, field.name)[which] for field in fields(self)))


def mean(times: Array) -> float | None:
    """The mean of those that are known."""
    known = times[times != UNKNOWN]
    return float(known.mean()) if len(known) else None


def _first_of_each(process: Process, kind: Kind) -> Array:
    """The position of each thread's first event of that kind; past the end if it has none."""
    at = process.where(kind)
    threads = process.records["thread"][at]
    known = np.isin(threads, process.threads)
    first = np.full(len(process.threads), len(process))
    first[process.threads.searchsorted(threads[known])[::-1]] = at[known][::-1]
    return first


def _arrivals(process: Process, first_work: Array) -> tuple[Array, Array]:
    """Each thread's first span as a job, and the time of its arrival."""
    spans, first = process.spans, process.first_spans.copy()
    time = process.time[spans.start[first]]
    if (first_work < len(process)).any():
        sleeps = np.flatnonzero(one_of(spans.state, Reason.SLEEP, Reason.NAP))
        row = first.searchsorted(sleeps, side="right") - 1
        leading = (spans.stop[sleeps] < first_work[row]) & (first_work[row] < len(process))
        row, earliest = np.unique(row[leading], return_index=True)
        sleeps = sleeps[leading][earliest]
        due = np.minimum(process.waits.deadlines(spans.event[sleeps]),
                         process.time[spans.stop[sleeps]])
        first[row], time[row] = sleeps + 1, np.maximum(time[row], due)
    return first, time


def _first_runs(process: Process, first: Array, ends: Array) -> Array:
    """The index of each thread's first run from span `first` on, or `ends` if it has none."""
    found, pending = first.copy(), np.flatnonzero(first < ends)
    while len(pending := pending[process.spans.state[found[pending]] != State.RUNNING]):
        found[pending] += 1
        pending = pending[found[pending] < ends[pending]]
    return found


def _time_queued(process: Process, arrival: Array) -> Array:
    """How long each thread has spent in the run queue since its arrival."""
    totals = np.zeros(len(arrival), np.int64)
    for part in progress.chunks("timing jobs", len(process.spans)):
        spans = process.spans[part]
        queued = np.flatnonzero(spans.state == State.RUNNABLE)
        thread = spans.thread.take(queued)
        heads = np.flatnonzero(starts_of_runs(thread))
        rows = process.threads.searchsorted(thread[heads])
        since = np.maximum(process.time.take(spans.start.take(queued)),
                           np.repeat(arrival[rows], np.diff(heads, append=len(queued))))
        lengths = (process.time.take(spans.stop.take(queued)) - since).clip(min=0)
        totals[rows] += np.add.reduceat(lengths, heads)
    return totals


def jobs_of(process: Process) -> Jobs:
    """The measures of every thread, over the whole trace."""
    spans, count = process.spans, len(process.threads)
    first_work = _first_of_each(process, Kind.WORK)
    first, arrival = _arrivals(process, first_work)
    ends = np.append(process.first_spans[1:], len(spans))
    # Only a trace with its start has all of a thread that it first meets in a census.
    known = (process.kind[spans.event[process.first_spans]] == Kind.CREATE) | (not process.first)
    known &= process.threads != IDLE

    first_run = _first_runs(process, first, ends)
    began = process.time[spans.start[np.minimum(first_run, len(spans) - 1)]]
    exits = _first_of_each(process, Kind.EXIT)

    preempted = process.records["thread"][process.where(Kind.PREEMPT)]
    return Jobs(
        thread=process.threads, works=first_work < len(process),
        arrival=np.where(known, arrival, UNKNOWN),
        response=np.where(known & (first_run < ends), began - arrival, UNKNOWN),
        turnaround=np.where(known & (exits < len(process)), process.time[exits] - arrival, UNKNOWN),
        waiting=np.where(known, _time_queued(process, arrival), UNKNOWN),
        preemptions=np.bincount(process.threads.searchsorted(preempted), minlength=count)[:count])
