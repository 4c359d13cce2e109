"""How things stand where a selection ends: who waits, since when, and whether anyone can go on."""

from functools import cached_property

import numpy as np

from weft.analysis.holds import LOCKS
from weft.analysis.queues import current_spans
from weft.analysis.selection import Selection
from weft.analysis.spans import Spans, State, is_waiting
from weft.analysis.waits import NO_DEADLINE
from weft.trace.format import FOREVER, IDLE, MOST_CALLERS, Array, Kind, Reason, one_of

_MOST_PIPES = 100  # With more readers than this, some are surely idle connections.


class Standing:
    """It covers all of the process's threads, since a chosen one may wait for any other."""

    def __init__(self, selection: Selection) -> None:
        self.selection, self.process = selection, selection.process
        process, file = self.process, self.process.file
        self.position = selection.stop - 1
        self.is_last = selection.stop == len(process)  # False if a window ends sooner.
        self.is_live = file.live and self.is_last
        # A program that is still running has gone on waiting since its last event.
        self.now = (max(file.opened_at - process.origin, selection.stop_time)
                    if self.is_live and not file.virtual_clock else selection.stop_time)
        spans = process.spans
        if self.is_last and len(spans):
            spans = spans[np.append(process.first_spans[1:], len(spans)) - 1]
            spans = spans[spans.state != State.ABSENT]
        spans = current_spans(spans, self.position)
        self.spans = spans[(spans.state != State.ABSENT) & (spans.thread != IDLE)]
        # A suspended coroutine waits for nothing. It is data, which someone may resume.
        self.waiting = self.spans[is_waiting(self.spans.state)
                                  & (self.spans.state != Reason.SUSPENDED)]
        self.running = next(iter(self.spans.thread[self.spans.state == State.RUNNING].tolist()),
                            IDLE)

    def lengths(self, spans: Spans) -> Array:
        """How long each of `spans` had lasted when it ended, or by now."""
        return self.between(spans.start, spans.stop)

    def between(self, start: Array, stop: Array) -> Array:
        """The same, from positions."""
        time = self.process.time
        lengths: Array = time.take(stop)
        lengths[stop > self.position] = self.now
        lengths -= time.take(start)
        return np.maximum(lengths, 0)

    def activity(self, state: int, position: int) -> str:
        """`Process.activity`, but a join names its thread."""
        if state == Reason.JOIN:
            return f"join {self.process.label(self.process.records['a'][position])}"
        return self.process.activity(state, position)

    @cached_property
    def deadlines(self) -> Array:
        """Of each of `waiting`."""
        events = self.waiting.event
        return self.process.waits.deadlines(events) if len(events) else np.zeros(0, np.int64)

    @cached_property
    def awaited(self) -> Array:
        """The object of each of `waiting`."""
        awaited: Array = self.process.records["a"][self.waiting.event]
        return awaited

    @cached_property
    def needs_input(self) -> Array:
        """Which of `waiting` a descriptor would wake."""
        state = self.waiting.state
        needs: Array = (one_of(state, Reason.READ, Reason.WRITE)
                        | (state == Reason.POLL) & (self.awaited > 0))
        return needs

    @cached_property
    def reads_own(self) -> Array:
        """Which of `waiting` read a pipe of this process's own, or the two ends of a connection."""
        reads, process = self.waiting.state == Reason.READ, self.process
        own, some = np.zeros(len(reads), bool), np.flatnonzero(reads)[:_MOST_PIPES]
        ends = [process.objects.ends(int(self.awaited[index]),
                                     process.first + int(self.waiting.event[index]))
                for index in some]
        own[some] = [pair[::-1] in ends for pair in ends]
        return own

    @cached_property
    def crash(self) -> int | None:
        """The position of the `livelock` or `crash` record that says why the program died."""
        tail = max(len(self.process) - MOST_CALLERS, 0)
        found = tail + np.flatnonzero(one_of(self.process.kind[tail:], Kind.LIVELOCK, Kind.CRASH))
        return int(found[0]) if len(found) and found[0] <= self.position else None

    @cached_property
    def is_standstill(self) -> bool:
        """Whether threads wait, and no thread, timer or descriptor is left to wake one."""
        busy = one_of(self.spans.state, State.RUNNING, State.RUNNABLE, Reason.NAP, Reason.RESUME)
        return bool(len(self.waiting) and not busy.any() and not self.needs_input.any()
                    and (self.deadlines == NO_DEADLINE).all()
                    and self.process.complete_from <= self.position)

    @cached_property
    def is_deadlock(self) -> bool:
        """As the kernel judges it: a thread that sleeps for ever may be there to await a signal."""
        state = self.waiting.state
        idling = one_of(state, Reason.SLEEP, Reason.EVENT_LOOP, Reason.POLL).any()
        return self.is_standstill and bool(not idling or one_of(state, *LOCKS).any())

    @cached_property
    def fate(self) -> str:
        """Why there is no more: "window", "live", "exited", "killed" or "unknown"."""
        process = self.process
        if not self.is_last or self.is_live:
            return "live" if self.is_live else "window"
        if process.file.unfinished:
            return "unknown"
        usage = process.where(Kind.USAGE)
        if len(usage) and process.records["detail"][usage[-1]]:
            return "exited"
        asleep = process.kind[-1] == Kind.POLL_BEGIN
        died = len(usage) or asleep or self.is_standstill or self.crash is not None
        return "killed" if died else "unknown"

    @cached_property
    def unseen(self) -> int:
        """For how much longer everyone may have waited, with nothing to show for it in the trace.

        A program that is killed in its sleep leaves no record of when.
        """
        last = self.process.records[self.position]
        if self.is_standstill:
            return NO_DEADLINE
        if self.fate != "killed" or last["kind"] != Kind.POLL_BEGIN:
            return 0
        return NO_DEADLINE if last["a"] == FOREVER else min(int(last["a"]), NO_DEADLINE)
