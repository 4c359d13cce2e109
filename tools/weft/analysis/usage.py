"""Tells processor time from wall time, by the `usage` records."""

import numpy as np

from weft.analysis.process import Process
from weft.analysis.selection import Selection
from weft.trace.format import IDLE, Array, Kind

_PERIOD = 1_000_000  # Nanoseconds between samples.
_REAL_SLEEP = 20_000  # Nanoseconds. A shorter poll probably did not leave the processor.


class Usage:
    """Parallel arrays, with an entry for each sample but the first.

    A sample is due once a millisecond and is taken at a switch. So it ends every long run, and
    whatever else happened since the sample before was short. Time that was not spent on the
    processor is therefore charged to that run first.
    """

    def __init__(self, process: Process) -> None:
        samples = process.where(Kind.USAGE)
        time, records = process.time, process.records[samples]
        # A sample dates from the switch before it. Linux often preempts the call that takes it.
        samples = (samples - (records["detail"] == 0)).clip(min=0)
        self._process, self._samples, self._used = process, samples, records["a"].astype(np.int64)
        self.known = len(samples) > 1

        switches = np.append(0, process.switches)
        self.thread: Array = records["thread"][1:]
        self.stop: Array = samples[1:]
        self.start: Array = np.maximum(switches[(switches.searchsorted(self.stop) - 1).clip(min=0)],
                                       samples[:-1])

        ends = process.where(Kind.POLL_END)
        begins = np.append(0, process.where(Kind.POLL_BEGIN))
        begins = begins[(begins.searchsorted(ends) - 1).clip(min=0)]
        polls = time[ends] - time[begins]
        slept = (polls > _REAL_SLEEP) & (process.records["a"][begins] != 0)

        def of_polls(values: Array) -> Array:
            return np.diff(np.append(0, np.cumsum(values))[ends.searchsorted(samples)])

        away = (np.diff(time[samples]) - of_polls(polls) - np.diff(self._used)).clip(min=0)
        # How long the run had no processor; and how long the short ones before it had none.
        self.away: Array = np.where(self.thread == IDLE, 0,
                                    np.minimum(away, time[self.stop] - time[self.start]))
        self._away_before = away - self.away
        waited, preempted = (np.diff(half.astype(np.uint32))
                             for half in (records["b"], records["b"] >> np.uint64(32)))
        # Whether it was away because it blocked, and not because Linux ran something else.
        self.blocked: Array = (waited > of_polls(slept)) | (waited > 0) & (preempted == 0)

    def of_runs(self, start: Array, stop: Array) -> tuple[Array, Array, Array]:
        """For the runs between these positions: whether it was measured, `away` and `blocked`."""
        time = self._process.time
        index = self.stop.searchsorted(stop.clip(max=len(self._process) - 1))
        measured = ((np.append(self.stop, stop.max(initial=0) + 1)[index] <= stop)
                    & (time[np.append(self.start, 0)[index]] - time[start] <= _PERIOD))
        return (measured, np.where(measured, np.append(self.away, 0)[index], 0),
                measured & np.append(self.blocked, False)[index])

    def total(self, selection: Selection) -> int:
        """The processor time of the whole OS thread in the window."""
        edges = np.interp((selection.start_time, selection.stop_time),
                          self._process.time[self._samples], self._used)
        return round(float(edges[1] - edges[0]))

    def by_thread(self, selection: Selection, running: Array) -> Array:
        """The processor time of each of `selection.threads`, given for how long each ran."""
        time = self._process.time
        inside = ((selection.times(self.stop) - selection.times(self.start))
                  / (time[self.stop] - time[self.start]).clip(min=1))
        own = np.isin(self.thread, selection.threads)
        used = (running - np.bincount(selection.threads.searchsorted(self.thread[own]),
                                      (self.away * inside)[own], len(running))).clip(min=0)
        # What the long runs used is known. The rest of the time away is the short ones' loss.
        lengths = time[self.stop] - time[self.start]
        known = ((lengths - self.away) * inside * (lengths >= _PERIOD))[own]
        short = (used - np.bincount(selection.threads.searchsorted(self.thread[own]), known,
                                    len(running))).clip(min=0)
        if selection.chosen.all() and short.any():
            used = used - short * min((self._away_before @ inside) / short.sum(), 1)
        rounded: Array = used.round().astype(np.int64)
        return rounded
