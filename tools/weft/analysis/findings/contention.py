"""Locks that threads wait long for, or often."""

from collections.abc import Iterator

import numpy as np

from weft.analysis.findings.evidence import (EXAMPLES, Finding, at_line, lasted, since, some, taken,
                                             wait_place)
from weft.analysis.findings.inquiry import Inquiry
from weft.analysis.holds import LOCKS, Holds
from weft.analysis.spans import Spans, State
from weft.text import count, duration, placed
from weft.trace.format import Array, Kind, Reason, one_of

# A lock is contended if it passes all three.
_LEAST_WAITS = 5
_LEAST_TOTAL = 10_000_000  # Nanoseconds of waiting.
_LEAST_SHARE = 0.25  # That total, as a share of the window.
_HELD = (*LOCKS, Reason.SEMAPHORE)
_ADVICE = "Its holder sleeps, yields or waits for I/O while it holds it. Unlock before waiting."


def _commonest(values: Array) -> tuple[int, int]:
    """The index of the first of the most frequent value, and how often it occurs."""
    _, first, counts = np.unique(values, return_index=True, return_counts=True)
    return int(first[counts.argmax()]), int(counts.max())


class _Hold:
    """Of a lock's holds, the one that overlaps most with a wait, and what its thread did."""

    def __init__(self, inquiry: Inquiry, holds: Holds, wait: Spans) -> None:
        self._waiter, start, stop = wait.thread[0], wait.start[0], wait.stop[0]
        self._inquiry, process, standing = inquiry, inquiry.process, inquiry.standing
        holds = holds[(holds.start <= stop) & (holds.stop >= start)] or holds
        overlaps = standing.between(holds.start.clip(min=start), holds.stop.clip(max=stop))
        best = np.lexsort((holds.stop, overlaps))[-1]
        self.overlap, self.thread = int(overlaps[best]), int(holds.thread[best])
        self.start, self.stop = int(holds.start[best]), int(holds.stop[best])
        spans = process.spans_of(self.thread)
        spans = spans[(spans.stop > self.start) & (spans.start < self.stop)
                      & (spans.start <= standing.position)]
        lengths = standing.between(spans.start.clip(min=self.start), spans.stop.clip(max=self.stop))
        # What it did most; or, if the program was killed in its sleep, what it was doing then.
        lengths[(spans.stop > standing.position) & (standing.unseen > 0)] += inquiry.stuck
        state = np.bincount(spans.state, lengths, len(State)).argmax()
        self._did = spans[spans.state == state][np.argsort(-lengths[spans.state == state])[:1]]

    @property
    def guards_a_listener(self) -> bool:
        """Threads that take turns to accept are spare ones, like any that wait for a client."""
        process = self._inquiry.process
        if Reason.READ in self._did.state and not (process.kind == Kind.LABEL).any():
            # Format 1 knows no listener. The sign of one is that like threads queue behind it.
            made = process.records[process.where(Kind.CREATE)]
            twins = made["thread"][np.isin(made["b"], made["b"][made["thread"] == self.thread])]
            return self._waiter in twins or not len(twins)
        return any(process.is_accept(state, event)
                   for state, event in zip(self._did.state.tolist(), self._did.event.tolist()))

    def evidence(self) -> list[str]:
        """Who held it for how long, and doing what."""
        process, standing = self._inquiry.process, self._inquiry.standing
        who = process.label(self.thread)
        length = standing.between(np.array([self.start]), np.array([self.stop]))[0]
        lines = [f"{who} held it {lasted(standing, length, self.stop)}, "
                 f"since {since(process, self.start)}{taken(process, self.start)}"]
        for state, event, stop in zip(self._did.state.tolist(), self._did.event, self._did.stop):
            note = self._inquiry.blockers.note(self.thread) if stop > standing.position else ""
            doing = placed(standing.activity(state, event), process.site(event),
                           process.function(event))
            lines.append(f"meanwhile {who} was mostly {'in ' * (state < State.RUNNING)}{doing}"
                         f"{f' ({note})' * bool(note)}, from {since(process, event)}")
        return lines


def long_holds(inquiry: Inquiry) -> Iterator[Finding]:
    """Locks that one thread kept for long while others wanted them."""
    process, standing = inquiry.process, inquiry.standing
    waits, lengths = inquiry.long_waits(*_HELD)
    locks, found = process.records["a"][waits.event], 0
    for worst in np.sort(np.unique(locks, return_index=True)[1]):
        lock = int(locks[worst])
        if lock in inquiry.explained or not len(holds := process.holds.of(lock)):
            continue
        hold = _Hold(inquiry, holds, waits[worst:worst + 1])
        if hold.guards_a_listener:
            inquiry.explained.add(lock)
        if hold.guards_a_listener or hold.overlap < min(lengths[worst], inquiry.stuck) // 2:
            continue
        inquiry.explained.add(lock)
        these = np.flatnonzero(locks == locks[worst])
        threads = np.unique(waits.thread[these]).tolist()
        stories = [f"{process.label(waits.thread[i])} waited{wait_place(process, waits.event[i])} "
                   f"{lasted(standing, lengths[i], waits.stop[i])}, "
                   f"since {since(process, waits.event[i])}" for i in these[:EXAMPLES - 2]]
        yield Finding(
            "long-hold", f"{process.label(hold.thread)} kept {count(len(threads), 'thread')} "
            f"waiting for {process.awaited(waits.state[worst], waits.event[worst])}",
            hold.evidence() + some(stories, len(these)), _ADVICE, [hold.thread, *threads],
            [process.first + int(waits.event[worst]), process.first + hold.start])
        if (found := found + 1) == EXAMPLES:
            return


def contended_locks(inquiry: Inquiry) -> Iterator[Finding]:
    """Locks that were waited for often, and for much of the window."""
    selection, process, records = inquiry.selection, inquiry.process, inquiry.process.records
    waits = process.spans[np.flatnonzero(one_of(process.spans.state, *_HELD))]
    waits = waits[(waits.event < selection.stop) & (waits.stop >= selection.first)
                  & inquiry.is_chosen(waits.thread)]
    waited = selection.times(waits.stop) - selection.times(waits.start)
    locks, which, counts = np.unique(records["a"][waits.event], return_inverse=True,
                                     return_counts=True)
    totals, window = np.bincount(which, waited), selection.stop_time - selection.start_time
    contended = np.flatnonzero((counts >= _LEAST_WAITS)
                               & (totals >= max(window * _LEAST_SHARE, _LEAST_TOTAL)))
    # A semaphore of several units is there to make threads queue.
    excused = set(inquiry.explained)
    if (waits.state == Reason.SEMAPHORE).any():
        units = process.where(Kind.ACQUIRE)
        units = units[(records["detail"][units] == Reason.SEMAPHORE) & (records["b"][units] > 0)]
        excused.update(np.unique(records["a"][units]).tolist())
    contended = contended[[lock not in excused and len(process.holds.of(lock)) > 0
                           for lock in locks[contended].tolist()]]
    for index in contended[np.argsort(-totals[contended], kind="stable")][:2 * EXAMPLES]:
        these, lengths = waits[which == index], waited[which == index]
        threads, worst = np.unique(these.thread).tolist(), int(lengths.argmax())
        hold = _Hold(inquiry, process.holds.of(locks[index]), these[worst:worst + 1])
        if hold.guards_a_listener:
            continue
        usual, times = _commonest(records["b"][these.event])
        evidence = [
            f"{count(len(threads), 'thread')} waited {duration(totals[index])} in all, "
            f"in a trace of {duration(window)}",
            f"the longest wait was {duration(lengths[worst])}, by "
            f"{process.label(these.thread[worst])} from {since(process, these.event[worst])}"]
        if place := at_line(process, these.event[usual]):
            evidence.append(f"{times:,} of the waits were{place}")
        yield Finding(
            "contended-mutex" if these.state[0] == Reason.MUTEX else "contended-lock",
            f"{process.awaited(these.state[worst], these.event[worst])} was waited for "
            f"{counts[index]:,} times", evidence + hold.evidence(), _ADVICE,
            threads, [process.first + int(these.event[worst])])
