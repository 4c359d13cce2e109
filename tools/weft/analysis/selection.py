"""The part of a run that a view shows: a window, some threads, some processes."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import groupby

import numpy as np

from weft import progress
from weft.analysis.process import Process
from weft.analysis.spans import Spans, State
from weft.errors import WeftError
from weft.text import UNITS, duration
from weft.trace.format import IDLE, PRIMORDIAL, Array, Kind, Reason
from weft.trace.reader import TraceFile

Bound = int | str  # An event number, or a time with its unit.


def parse_time(text: str) -> int:
    """'1.5ms' in nanoseconds."""
    found = re.fullmatch(rf"(\d{{1,18}}(?:\.\d*)?|\.\d+) ?({'|'.join(UNITS)})", text.strip())
    if not found:
        raise WeftError(f"'{text}' is not a time; give it a unit, as in 2s, 1.5ms, 80us or 500ns")
    return min(int(Decimal(found[1]) * UNITS[found[2]]), 2**62)


@dataclass(frozen=True)
class Selection:
    """Some threads of one process, from position `first` up to `stop`."""

    process: Process
    first: int
    stop: int
    start_time: int
    stop_time: int
    chosen: Array  # For each of `process.threads`, whether it was asked for.

    @cached_property
    def _span_mask(self) -> Array:
        spans = self.process.spans
        # A span that ends on the window's first event was still under way when the window opened.
        mask: Array = ((spans.start < self.stop) | (spans.event < self.stop)) \
            & (spans.stop >= self.first)
        mask &= spans.state != State.ABSENT
        if not self.chosen.all():
            mask &= np.repeat(self.chosen, np.diff(self.process.first_spans, append=len(spans)))
        return mask

    @cached_property
    def span_count(self) -> int:
        """How many spans reach into the window."""
        return int(np.count_nonzero(self._span_mask))

    @cached_property
    def threads(self) -> Array:
        """The ids of the chosen threads that exist in the window."""
        if not self.span_count:
            return self.process.threads[:0]
        exists = np.logical_or.reduceat(self._span_mask, self.process.first_spans)
        ids: Array = self.process.threads[exists]
        return ids

    @property
    def thread_count(self) -> int:
        """How many `threads` there are, not counting the idle one."""
        return int(np.count_nonzero(self.threads != IDLE))

    @cached_property
    def has_work(self) -> bool:
        """Whether some thread has called `weft::work` by the window's end."""
        return bool((self.process.kind[:self.stop] == Kind.WORK).any())

    @cached_property
    def policies(self) -> list[tuple[int, str]]:
        """The position and the name of each scheduling policy, up to the window's end."""
        named = np.flatnonzero(self.process.kind[:self.stop] == Kind.POLICY).tolist()
        return [(next(same), name) for name, same in groupby(named, self.process.text)]

    @property
    def policy(self) -> str:
        """The last of those names; '' if there is none."""
        return self.policies[-1][1] if self.policies else ""

    @cached_property
    def span_indices(self) -> Array:
        """Where `spans` are in `process.spans`."""
        return np.flatnonzero(self._span_mask)

    @cached_property
    def spans(self) -> Spans:
        """The spans that reach into the window. They are not cut at its edges."""
        return self.process.spans[self.span_indices]

    def spans_in(self, state: State | Reason) -> Spans:
        """Those of `spans` that are in one state."""
        spans = self.process.spans
        return spans[np.flatnonzero(self._span_mask & (spans.state == state))]

    def span_batches(self, doing: str) -> Iterator[Spans]:
        """The same spans a batch at a time, so that a huge trace needs little memory."""
        for part in progress.chunks(doing, len(self.process.spans)):
            spans, mask = self.process.spans[part], self._span_mask[part]
            if mask.any():
                yield spans if mask.all() else spans[np.flatnonzero(mask)]

    def times(self, positions: Array) -> Array:
        """The times of these positions, moved to the window's edge if they are outside it."""
        times: Array = self.process.time.take(positions).clip(self.start_time, self.stop_time)
        return times

    def where(self, kind: Kind) -> Array:
        """The positions of the window's events of one kind that are about a chosen thread."""
        found = self.first + np.flatnonzero(self.process.kind[self.first:self.stop] == kind)
        if not self.chosen.all():
            found = found[np.isin(self.process.records["thread"][found], self.threads)]
        return found

    def count(self, kind: Kind) -> int:
        """How many events of one kind the window has, whichever thread they are about."""
        return int(np.count_nonzero(self.process.kind[self.first:self.stop] == kind))


def choose_files(files: list[TraceFile], numbers: Iterable[int]) -> list[TraceFile]:
    """The files with these numbers; all of them if there are no numbers."""
    wanted, known = set(numbers), [file.number for file in files]
    if unknown := wanted.difference(known):
        raise WeftError(f"there is no process {min(unknown)}; "
                        f"this run has {', '.join(map(str, known))}")
    return [file for file in files if not wanted or file.number in wanted]


def _matching(process: Process, pattern: int | str) -> Array:
    """Which of a process's threads an id, a range of ids or a name stands for."""
    ids = process.threads
    if found := re.fullmatch(r"#?(\d{1,18})(?:-(\d{1,18}))?", str(pattern)):
        return (ids >= int(found[1])) & (ids <= int(found[2] or found[1]))
    names = {IDLE: "idle", PRIMORDIAL: "main"}
    names.update((thread, process.names[thread]) for thread in process.names.threads.tolist())
    return np.isin(ids, [thread for thread, name in names.items()
                         if name == pattern or fnmatchcase(name, str(pattern))])


def _edge(process: Process, bound: Bound, is_stop: bool) -> tuple[int, int]:
    """A window's edge as (position, time). Both edges belong to the window."""
    if re.fullmatch(r"\d{1,19}", str(bound)):
        position = int(bound) - process.first
        time = int(process.time[min(max(position, 0), len(process))])
        return min(max(position + is_stop, 0), len(process)), time
    time = parse_time(str(bound))
    return int(process.time[:-1].searchsorted(time, "right" if is_stop else "left")), time


def select(processes: list[Process], start: Bound | None, stop: Bound | None,
           threads: list[int | str]) -> list[Selection]:
    """See `Run.select`."""
    if not processes:
        raise WeftError("the chosen process holds no events")
    selections, unmatched = [], list(threads)
    for process in processes:
        begins, ends = int(process.time[0]), int(process.time[-1])
        first, start_time = (0, begins) if start is None else _edge(process, start, False)
        last, stop_time = (len(process), ends) if stop is None else _edge(process, stop, True)
        start_time, stop_time = max(start_time, begins), min(stop_time, ends)
        chosen = np.full(len(process.threads), not threads)
        for pattern in threads:
            matches = _matching(process, pattern)
            chosen |= matches
            unmatched = [other for other in unmatched if other != pattern or not matches.any()]
        # A window of time may lie between two events, and still show who was waiting.
        if first < last or (first == last and start_time < stop_time):
            selections.append(Selection(process, first, last, start_time, stop_time, chosen))
    if unmatched:
        raise WeftError(f"no thread matches '{unmatched[0]}'; `weft report` lists them")
    if not selections:
        process = processes[0]
        raise WeftError(
            f"the window is empty; the trace has events {process.first} to "
            f"{process.first + len(process) - 1}, from {duration(process.time[0])} to "
            f"{duration(process.time[-1])}")
    selections = [selection for selection in selections if len(selection.threads)]
    if not selections:
        raise WeftError("none of the chosen threads does anything in this window")
    return selections
