"""A trace in Chrome's JSON trace event format, which Perfetto opens."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from typing import TextIO

import numpy as np

from weft import progress, style
from weft.analysis.nesting import nested_holds
from weft.analysis.selection import Selection
from weft.analysis.spans import State
from weft.analysis.stats import Measure, coordinates
from weft.trace.format import Array, Cause, Kind

_quote = cache(json.dumps)
_LEAST_GAP = 2  # Nanoseconds between two events.


class _Tracks:
    """The events of one process, each as a line of JSON."""

    def __init__(self, selection: Selection, measure: Measure, first_tid: int) -> None:
        self.selection, self.process, self.measure = selection, selection.process, measure
        self.pid, self.first_tid = selection.process.number + 1, first_tid

    def lines(self) -> Iterator[str]:
        """All of them."""
        for part in (self._names, self._slices, self._flows, self._marks, self._preemptions,
                     self._holds, self._counters):
            yield from part()

    @cached_property
    def _spread_times(self) -> Array:
        """The time of each position in the window, with events of one instant moved apart.

        Perfetto binds a flow to the slice around its time, and a slice of no length has no inside.
        """
        selection = self.selection
        steps = np.arange(selection.stop - selection.first + 2) * _LEAST_GAP
        times = selection.times(np.arange(selection.first - 1, selection.stop + 1).clip(0))
        spread: Array = np.maximum.accumulate(times - steps) + steps
        return spread

    def _ts(self, positions: Array) -> Array:
        """Microseconds. On the event axis, an event takes one."""
        if self.measure == "events":
            return coordinates(self.selection, positions, "events")
        nanoseconds: Array = self._spread_times.take(positions - self.selection.first + 1,
                                                     mode="clip")
        return nanoseconds / 1000

    def _tids(self, threads: Array) -> Array:
        """Perfetto wants ids that no other process has, and gives 0 a meaning of its own."""
        return self.first_tid + self.selection.threads.searchsorted(threads)

    def _names(self) -> Iterator[str]:
        def metadata(key: str, tid: int, **values: object) -> str:
            return json.dumps({"ph": "M", "name": key, "pid": self.pid, "tid": tid, "args": values})

        policy = f", policy {self.selection.policy}" * bool(self.selection.policy)
        yield metadata("process_name", self.first_tid,
                       name=f"process {self.process.number}{policy}")
        for tid, thread in enumerate(self.selection.threads.tolist(), self.first_tid):
            yield metadata("thread_name", tid, name=self.process.label(thread))
            yield metadata("thread_sort_index", tid, sort_index=tid)

    def _slices(self) -> Iterator[str]:
        process = self.process
        for spans in self.selection.span_batches("writing"):
            process.look_up_sites(spans.event)
            start = self._ts(spans.start)
            for tid, state, event, ts, length in zip(*(column.tolist() for column in (
                    self._tids(spans.thread), spans.state, spans.event, start,
                    self._ts(spans.stop) - start))):
                site = process.site(event)
                yield (f'{{"ph":"X","name":{_quote(process.activity(state, event))},"cat":"state",'
                       f'"pid":{self.pid},"tid":{tid},"ts":{ts:.3f},"dur":{length:.3f},"args":'
                       f'{{"event":{process.first + event}'
                       + (f',"site":{_quote(site)}}}}}' if site else "}}"))

    def _flows(self) -> Iterator[str]:
        """An arrow from the waker's run to the run that it made possible."""
        selection, process = self.selection, self.process
        queued = selection.spans_in(State.RUNNABLE)
        queued = queued[(process.kind[queued.event] == Kind.WAKE)
                        & (queued.start >= selection.first) & (queued.stop < selection.stop)]
        queued = queued[np.isin(process.records["a"][queued.event], selection.threads)]
        for part in progress.chunks("writing wakes", len(queued)):
            spans = queued[part]
            wakes = process.records[spans.event]
            # A flow ends in the slice around it, so go just inside the run.
            for event, cause, waker, woken, left, arrived in zip(*(column.tolist() for column in (
                    spans.event, wakes["detail"], self._tids(wakes["a"]), self._tids(spans.thread),
                    self._ts(spans.start), self._ts(spans.stop) + 0.001))):
                flow = (f'"name":"wake by {Cause(cause).name.lower()}","cat":"wake",'
                        f'"id":{self.pid << 32 | event},"pid":{self.pid}')
                yield f'{{"ph":"s",{flow},"tid":{waker},"ts":{left:.3f}}}'
                yield f'{{"ph":"f","bp":"e",{flow},"tid":{woken},"ts":{arrived:.3f}}}'

    def _instants(self, kind: Kind, name_of: Callable[[int], str]) -> Iterator[str]:
        at = self.selection.where(kind)
        for position, tid, ts in zip(at, self._tids(self.process.records["thread"][at]),
                                     self._ts(at)):
            yield (f'{{"ph":"i","s":"t","name":{json.dumps(name_of(position))},'
                   f'"cat":"{kind.name.lower()}","pid":{self.pid},"tid":{tid},"ts":{ts:.3f}}}')

    def _marks(self) -> Iterator[str]:
        return self._instants(Kind.MARK, self.process.text)

    def _preemptions(self) -> Iterator[str]:
        why = self.process.records["detail"]
        return self._instants(Kind.PREEMPT, lambda position: style.PREEMPTIONS[why[position]][0])

    def _holds(self) -> Iterator[str]:
        """A track for each lock, with a slice for each holder."""
        nested = nested_holds(self.selection)
        holds = nested.holds
        for number, (what, thread, start, stop) in enumerate(zip(nested.what, *(
                column.tolist() for column in (holds.thread, self._ts(holds.start),
                                               self._ts(holds.stop))))):
            hold = (f'"name":{_quote(what)},"cat":"hold","id2":{{"local":{number}}},'
                    f'"pid":{self.pid},"tid":{self.first_tid}')
            holder = _quote(self.process.label(thread))
            yield f'{{"ph":"b",{hold},"ts":{start:.3f},"args":{{"holder":{holder}}}}}'
            yield f'{{"ph":"e",{hold},"ts":{stop:.3f}}}'

    def _counters(self) -> Iterator[str]:
        selection, process = self.selection, self.process
        first = max(selection.first - 1, 0)
        depth = process.queue_depth[first:selection.stop]
        changes = first + np.flatnonzero(np.diff(depth, prepend=-1))
        polls = selection.where(Kind.POLL_END)
        copies = np.union1d(selection.where(Kind.COPY_IN), selection.where(Kind.COPY_OUT))
        for name, unit, positions, values in (
                ("run queue", "threads", changes, process.queue_depth[changes]),
                ("ready at each poll", "descriptors", polls, process.records["a"][polls]),
                ("shared stack copies", "bytes", copies, process.records["b"][copies].cumsum())):
            for part in progress.chunks(f"writing {name}", len(positions)):
                for ts, value in zip(self._ts(positions[part]).tolist(), values[part].tolist()):
                    yield (f'{{"ph":"C","name":"{name}","pid":{self.pid},"ts":{ts:.3f},'
                           f'"args":{{"{unit}":{value}}}}}')


def write(out: TextIO, selections: Sequence[Selection], measure: Measure, notes: list[str]) -> None:
    """Write the JSON a line at a time, so that its size costs no memory."""
    about = {"axis": "one microsecond is one event" if measure == "events" else "time",
             "notes": notes}
    out.write(f'{{"displayTimeUnit":"ns","otherData":{json.dumps(about)},"traceEvents":[')
    # Thread ids start above the process ids, or one thread would pass for a process's main one.
    separator, first_tid = "\n", max(selection.process.number for selection in selections) + 2
    for selection in selections:
        for line in _Tracks(selection, measure, first_tid).lines():
            out.write(separator + line)
            separator = ",\n"
        first_tid += len(selection.threads)
    out.write("\n]}\n")
