"""The analysis of one scheduler. Each part is worked out when it is first asked for."""

from functools import cached_property

import numpy as np

from weft import progress
from weft.analysis.holds import LOCKS, Holds, build_holds
from weft.analysis.labels import Names, Objects, thread_label
from weft.analysis.queues import Queues, current_spans, queues_of
from weft.analysis.ranks import Ranks
from weft.analysis.spans import Spans, State, build_spans, starts_of_runs
from weft.analysis.waits import Waits
from weft.trace.format import SITED, Array, Kind, Reason, one_of, text_at
from weft.trace.reader import TraceFile


class Process:
    """One file of a run: a process, or a further scheduler in one.

    Arrays are indexed by position; position i is event number `first + i`.
    """

    def __init__(self, file: TraceFile, origin: int) -> None:
        self.file = file
        self.number = file.number
        self.origin = origin
        self.first, self.records = file.read(file.first, file.stop)
        self.kind: Array = self.records["kind"].copy()
        # Nanoseconds since the run began. The last is repeated, for the spans that end there.
        self.time: Array = np.zeros(len(self.records) + 1, np.int64)
        if len(self.records):
            np.subtract(self.records["time"].view(np.int64), origin, out=self.time[:-1])
            self.time[-1] = self.time[-2]

    def __len__(self) -> int:
        return len(self.records)

    @cached_property
    def spans(self) -> Spans:
        """Every thread's states, one after another."""
        return build_spans(self.records, self.kind, bool(self.first))

    @cached_property
    def first_spans(self) -> Array:
        """For each of `threads`, the index of its first span."""
        return np.flatnonzero(starts_of_runs(self.spans.thread))

    @cached_property
    def threads(self) -> Array:
        """The ids of the threads, in rising order. 0 is the idle thread."""
        ids: Array = self.spans.thread[self.first_spans]
        return ids

    @cached_property
    def switches(self) -> Array:
        """The positions of the `switch` records."""
        return self.where(Kind.SWITCH).astype(np.int32)

    def spans_of(self, thread: int) -> Spans:
        """One thread's spans."""
        threads, wanted = self.spans.thread, np.uint32(thread)
        first, stop = threads.searchsorted(wanted), threads.searchsorted(wanted, "right")
        return self.spans[int(first):int(stop)]

    def ended_at(self, thread: int, position: int) -> Array:
        """The events that began those spans of a thread which stop at `position`."""
        spans = self.spans_of(thread)
        events: Array = spans.event[spans.stop == position]
        return events

    @cached_property
    def names(self) -> Names:
        """`names[thread]` is what the program called it, or else its start function."""
        return Names(self.records, self.kind, self.file.sites)

    @cached_property
    def objects(self) -> Objects:
        """Labels for locks, conditions, descriptors and shared stacks."""
        objects = Objects(self.file.sites)
        for part in progress.chunks("numbering objects", len(self)):
            objects.learn(self.records, self.first, part)
        return objects

    @cached_property
    def waits(self) -> Waits:
        """The deadline and descriptors of each wait."""
        return Waits(self.records, self.kind, self.origin)

    @cached_property
    def holds(self) -> Holds:
        """Who holds each lock, from when to when."""
        return build_holds(self.records, self.kind, self.spans, wrapped=bool(self.first))

    @cached_property
    def ranks(self) -> Ranks:
        """The order of the run queue under a policy."""
        return Ranks(self.records, self.kind)

    @cached_property
    def queue_depth(self) -> Array:
        """How many threads are in the run queue after each event."""
        runnable = self.spans.state == State.RUNNABLE
        change = np.bincount(self.spans.start[runnable], minlength=len(self) + 1).astype(np.int32)
        change -= np.bincount(self.spans.stop[runnable], minlength=len(self) + 1)
        return np.cumsum(change[:-1], dtype=np.int32)

    @cached_property
    def has_scheduler(self) -> bool:
        """False for a program that only switches by hand, and so has no run queue."""
        return bool(self.first or np.isin(self.kind[:4096], (Kind.CENSUS, Kind.CREATE)).any())

    @cached_property
    def complete_from(self) -> int:
        """The position from which every thread is known; in a wrapped trace, a full census."""
        if not self.first:
            return 0
        censuses = self.where(Kind.CENSUS)
        listed = np.diff(self.where(Kind.PRESENT).searchsorted(np.append(censuses, len(self))))
        whole = censuses[listed >= self.records["a"][censuses]]  # A small ring cuts them short.
        return int(whole[0]) if len(whole) else len(self)

    def queues_at(self, event: int) -> Queues:
        """The scheduler's queues just after event number `event`."""
        position = event - self.first
        if not 0 <= position < len(self):
            raise IndexError(f"the trace has no event {event}")
        running = int(self.running_at(np.array([position]))[0])
        return queues_of(current_spans(self.spans, position), self.waits, self.ranks, running)

    def running_at(self, positions: Array) -> Array:
        """Who has the processor just after each of `positions`; -1 if the trace does not say."""
        switches = self.switches
        if not len(switches):
            only = next(iter(self.spans.thread[self.spans.state == State.RUNNING]), -1)
            return np.full(len(positions), only, np.int64)
        latest = switches.searchsorted(positions.astype(np.int32), side="right") - 1
        return np.where(latest < 0, self.records["thread"][switches[0]],
                        self.records["a"][switches[latest]].astype(np.int64))

    def where(self, kind: Kind) -> Array:
        """The positions of all events of one kind."""
        return np.flatnonzero(self.kind == kind)

    def label(self, thread: int) -> str:
        """'worker #3'."""
        return thread_label(int(thread), self.names[int(thread)])

    def text(self, position: int) -> str:
        """The text of a mark."""
        return text_at(self.records, position)

    def durations(self, spans: Spans | Holds) -> Array:
        """How many nanoseconds each of `spans` lasted."""
        lengths: Array = self.time[spans.stop] - self.time[spans.start]
        return lengths

    def look_up_sites(self, positions: Array) -> None:
        """Make `site` quick for all of `positions`."""
        sited = positions[one_of(self.kind[positions], *SITED)]
        self.file.sites.look_up(np.unique(self.records["b"][sited]).tolist())

    def site(self, position: int) -> str:
        """The file:line of a `create`, `park` or `present`; '' for other events."""
        if int(self.kind[position]) not in SITED:
            return ""
        return self.file.sites[int(self.records["b"][position])]

    def function(self, position: int) -> str:
        """The function that a wait is in, if its thread has only a line for a name; or ''."""
        record = self.records[position]
        if record["kind"] not in (Kind.PARK, Kind.PRESENT) or not self.names.is_line(
                int(record["thread"])):
            return ""
        return self.file.sites.function(int(record["b"]))

    def taken_at(self, position: int) -> str:
        """The user's file:line at which the hold that begins at `position` was asked for, or ''."""
        record, sites = self.records[position], self.file.sites
        if record["kind"] != Kind.ACQUIRE:
            return ""
        site = int(record["b"]) * (record["detail"] in LOCKS)
        if not site:  # If it was handed over, the wait that has just ended has the site.
            waits = self.records[self.ended_at(record["thread"], position - 1)]
            site = next(iter(waits["b"][waits["a"] == record["a"]].tolist()), 0)
        return sites[site] if sites.outside_wrappers([site]) else ""

    def awaited(self, state: int, position: int) -> str:
        """What the wait that began at `position` is for: 'mutex table', 'fd 5 (pipe)', or ''."""
        if state >= State.RUNNING or state == Reason.SUSPENDED:
            return ""
        return self.objects.awaited(state, int(self.records["a"][position]), self.first + position)

    def is_accept(self, state: int, position: int) -> bool:
        """Whether the wait that began at `position` is for a client to connect."""
        return self.activity(state, position).startswith("accept")

    def activity(self, state: int, position: int) -> str:
        """A span in brief: 'running', 'read fd 5 (pipe)', 'mutex table'."""
        word, awaited = State(state).word, self.awaited(state, position)
        number, event = int(self.records["a"][position]), self.first + position
        if state == Reason.READ and self.objects.is_listener(number, event):
            word = "accept"
        elif state == Reason.WRITE and self.objects.is_connect(number, event):
            word = "connect"
        return awaited if awaited.startswith(word) else f"{word} {awaited}".strip()
