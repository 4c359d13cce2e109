"""Whom each thread that waits at the end depends on, and which of them nobody can help."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from weft.analysis.holds import LOCKS
from weft.analysis.spans import Spans, State, starts_of_runs
from weft.analysis.standing import Standing
from weft.analysis.waits import NO_DEADLINE
from weft.trace.format import IDLE, Array, Cause, Kind, Reason, one_of

ENDS = (Reason.JOIN, Reason.RESUME)  # The object of these is a thread.
SIGNALS = (Reason.CONDITION, Reason.SEMAPHORE, Reason.BARRIER, Reason.OTHER)
_HELD, _EXPECTS = "held by", "not yet reached by"
TOO_SOON = "signalled, before anyone waited, by"
_SHARED = "never woken by a signal; its mutex is shared with"
_UNHEARD: dict[int, str] = {Reason.CONDITION: "never woken by a signal",
                            Reason.SEMAPHORE: "never given a unit",
                            Reason.BARRIER: "which has never opened"}
_FEW = 100  # A mutex with more users than this says nothing of who signals.
_NEARBY = 16  # Records. One call writes fewer than this.


@dataclass(eq=False)
class Awaited:
    """A lock, a condition or the like, or a thread's end."""

    reason: int
    address: int
    waiters: list[int] = field(default_factory=list)  # The longest first.
    # Who must act: the holders, or the thread to be joined. For the SIGNALS, a guess: those who
    # have woken its waiters before, the latest first. Each has the position of the evidence.
    helpers: dict[int, int] = field(default_factory=dict)
    relation: str = "last signalled by"  # How it stands to the helpers.
    last_waker: int | None = None  # Even if that one now waits for it too, and so is no helper.
    last_wake: int | None = None  # The position of the latest `wake` of one of its waiters.

    @property
    def held(self) -> bool:
        """Whether the helpers hold it."""
        return self.relation == _HELD

    @property
    def certain(self) -> bool:
        """Whether nobody but the helpers can end the wait."""
        return self.reason not in SIGNALS

    @property
    def needs_all(self) -> bool:
        """Whether it takes every helper to end the wait, or only one."""
        return self.certain or self.reason == Reason.BARRIER


class Blockers:
    """The wait-for graph: `awaits[thread].helpers` are the threads that `thread` waits for."""

    def __init__(self, standing: Standing) -> None:
        self.standing, self.process = standing, standing.process
        waiting = standing.waiting
        self.index_of = dict(zip(waiting.thread.tolist(), range(len(waiting))))  # In `waiting`.
        self.exists = set(standing.spans.thread[standing.spans.state != State.ZOMBIE].tolist())
        self.awaits: dict[int, Awaited] = {}
        self._objects: dict[tuple[bool, int], Awaited] = {}
        self._known_users: dict[int, dict[int, int]] = {}
        on_threads = one_of(waiting.state, *LOCKS, *ENDS, *SIGNALS)
        for thread, reason, address in zip(*(column[on_threads].tolist() for column in (
                waiting.thread, waiting.state, standing.awaited))):
            awaited = self._objects.setdefault((reason in ENDS, address), Awaited(reason, address))
            awaited.waiters.append(thread)
            self.awaits[thread] = awaited
            if reason in ENDS:
                awaited.helpers[address] = int(waiting.event[self.index_of[thread]])
        if one_of(waiting.state, *LOCKS, Reason.SEMAPHORE).any():
            self._find_holders()
        if one_of(waiting.state, *SIGNALS).any():
            self._find_wakers()

    def has_ended(self, thread: int) -> bool:
        """False if a wrapped trace may only have lost sight of it."""
        return thread not in self.exists and self.process.complete_from <= self.standing.position

    def _find_holders(self) -> None:
        holds = self.process.holds.at(self.standing.position)
        for lock, thread, start in zip(holds.lock.tolist(), holds.thread.tolist(),
                                       holds.start.tolist()):
            awaited = self._objects.get((False, lock))
            # A thread that waits for a semaphore again expects a unit from somebody else.
            if awaited and (awaited.reason in LOCKS or awaited.reason == Reason.SEMAPHORE
                            and self.awaits.get(thread) is not awaited):
                awaited.helpers[thread], awaited.relation = start, _HELD

    def _past_waits(self, addresses: Array) -> Spans:
        """The waits for these objects that another thread ended, newest first."""
        process, spans = self.process, self.process.spans
        waits = spans[np.flatnonzero(one_of(spans.state, *SIGNALS)
                                     & (spans.stop <= self.standing.position))]
        ends = process.records.take(waits.stop)
        signalled = np.flatnonzero((ends["kind"] == Kind.WAKE) & (ends["detail"] == Cause.THREAD))
        waits, waker = waits[signalled], ends["a"][signalled]
        address = process.records["a"][waits.event]
        # Of a thread's like waits in a row, the last says all.
        differs = starts_of_runs(waits.thread) | starts_of_runs(address) | starts_of_runs(waker)
        last = np.flatnonzero(np.roll(differs, -1))
        waits = waits[last[np.isin(address[last], addresses)]]
        return waits[np.argsort(-waits.stop)]

    def _find_wakers(self) -> None:
        process, a = self.process, self.process.records["a"]
        wanted = {address: awaited for (_, address), awaited in self._objects.items()
                  if not awaited.certain and not awaited.held and address}
        addresses = np.array(list(wanted), np.uint64)
        waits = self._past_waits(addresses)
        posts = process.where(Kind.RELEASE)[::-1]
        posts = posts[(posts <= self.standing.position) & np.isin(a[posts], addresses)]
        at = np.concatenate((waits.stop, posts))
        address = a[np.concatenate((waits.event, posts))]
        waker = np.concatenate((a[waits.stop].astype(np.uint32), process.records["thread"][posts]))
        order = np.lexsort((waker, address))  # Stable, so each pair's newest comes first.
        pairs = order[starts_of_runs(address[order]) | starts_of_runs(waker[order])]
        pairs = pairs[np.argsort(-at[pairs])]

        # What happened at an address before this object was made there was another's past.
        made = process.where(Kind.OBJECT)
        made = made[(made <= self.standing.position) & np.isin(a[made], addresses)]
        born = dict(zip(a[made].tolist(), made.tolist()))
        for target, thread, position in zip(*(c[pairs].tolist() for c in (address, waker, at))):
            awaited = wanted[target]
            if position > born.get(target, -1) and not (
                    awaited.reason == Reason.BARRIER and awaited.helpers):
                awaited.helpers[thread] = position
        waited_for, newest = np.unique(a[waits.event], return_index=True)
        for target, position in zip(waited_for.tolist(), waits.stop[newest].tolist()):
            wanted[target].last_wake = position if position > born.get(target, -1) else None
        for awaited in wanted.values():
            awaited.last_waker = next(iter(awaited.helpers), None)
            if awaited.reason == Reason.BARRIER and awaited.helpers:
                # Those who met there last time are expected again.
                own = waits[a[waits.event] == awaited.address]
                met = own[own.stop > own.event.max(initial=0)]
                awaited.helpers.update(zip(met.thread.tolist(), met.stop.tolist()))
                awaited.relation = _EXPECTS
            elif awaited.reason == Reason.CONDITION and not awaited.helpers:
                self._guess_signallers(awaited, born.get(awaited.address))
            for thread in awaited.waiters:
                awaited.helpers.pop(thread, None)

    def _guess_signallers(self, condition: Awaited, first_use: int | None) -> None:
        """Who should signal a condition, when no signal has ever woken one of its waiters."""
        process, records, waiter = self.process, self.process.records, condition.waiters[0]
        if first_use is not None:
            after = records[first_use:first_use + _NEARBY]
            user = int(after["thread"][0])
            waited = ((after["kind"] == Kind.PARK) & (after["a"] == condition.address)
                      & (after["thread"] == user))
            if not waited.any() and user not in condition.waiters:
                condition.helpers, condition.relation = {user: first_use}, TOO_SOON
        # A signaller takes the waiter's mutex. A thread that took it only once may be a spare.
        park = int(self.standing.waiting.event[self.index_of[waiter]])
        before = records[max(park - _NEARBY, 0):park]
        mutex = before["a"][(before["kind"] == Kind.RELEASE) & (before["thread"] == waiter)
                            & (before["detail"] == Reason.MUTEX)]
        if len(mutex) and not process.first and not condition.helpers:
            users = self._users(int(mutex[-1]))
            if len(users) <= _FEW and users.get(waiter, 0) > 1 and users.keys() <= self.exists:
                condition.helpers, condition.relation = dict.fromkeys(users, park), _SHARED

    def _users(self, mutex: int) -> dict[int, int]:
        """How often each thread has held a mutex."""
        if mutex not in self._known_users:
            threads, times = np.unique(self.process.holds.of(mutex).thread, return_counts=True)
            self._known_users[mutex] = dict(zip(threads.tolist(), times.tolist()))
        return self._known_users[mutex]

    @cached_property
    def _creators(self) -> dict[int, int]:
        """Who made each helper that has ended."""
        ended = [thread for awaited in self._objects.values() if not awaited.needs_all
                 for thread in awaited.helpers if thread not in self.exists]
        made = self.process.records[self.process.where(Kind.CREATE)]
        made = made[np.isin(made["thread"], ended)]
        return dict(zip(made["thread"].tolist(), made["a"].tolist()))

    def hopeless(self, suspects: Array) -> set[int]:
        """Those of the `suspects` (a mask of `waiting`) who wait only for each other or the dead.

        Everybody else is taken to be able to go on, and so is whoever they can wake, in turn.
        """
        waiting = self.standing.waiting
        stuck = set(waiting.thread[suspects & (self.standing.deadlines == NO_DEADLINE)].tolist())
        stuck &= self.awaits.keys()
        lacking: dict[Awaited, int] = {}  # How many more helpers must be able to go on.
        helped_by: dict[int, list[Awaited]] = defaultdict(list)
        for awaited in self._objects.values():
            helpers = set(awaited.helpers)
            missed = awaited.relation == TOO_SOON and len(awaited.waiters) == 1
            if not (awaited.needs_all or awaited.held or missed):
                # Whoever made a signaller that has ended may make another, as a listener does.
                helpers |= {self._creators.get(thread, IDLE) for thread in helpers - self.exists}
            unable = [thread for thread in helpers
                      if thread in stuck or thread != IDLE and self.has_ended(thread)]
            lacking[awaited] = (len(unable) if awaited.needs_all
                                else int(0 < len(unable) == len(helpers)))
            for thread in unable:
                helped_by[thread].append(awaited)
        free = [awaited for awaited, missing in lacking.items() if not missing]
        while free:
            for thread in stuck.intersection(free.pop().waiters):
                stuck.remove(thread)
                for awaited in helped_by[thread]:
                    lacking[awaited] -= 1
                    free += [awaited] * (lacking[awaited] == 0)
        return stuck

    def is_unheard(self, thread: int) -> bool:
        """Whether a thread waits for a signal that has never come, or reads the process's pipe."""
        if (awaited := self.awaits.get(thread)) is None:
            return bool(self.standing.reads_own[self.index_of[thread]])
        return (awaited.reason in _UNHEARD and awaited.last_waker is None and not awaited.held
                and not self.process.first)

    def is_bereft(self, thread: int) -> bool:
        """Whether a thread waits for a signal, all of whose senders so far have ended."""
        awaited = self.awaits.get(thread)
        return (awaited is not None and not awaited.certain and bool(awaited.helpers)
                and all(map(self.has_ended, awaited.helpers)))

    def note(self, thread: int) -> str:
        """Whom a thread depends on: 'held by ann #2', 'last signalled by cook #3, which ended'."""
        awaited = self.awaits.get(thread)
        if awaited is None:
            is_own = thread in self.index_of and self.is_unheard(thread)
            return "whose other end is this process's too" * is_own
        if awaited.reason in ENDS:
            return ""
        if not awaited.helpers and awaited.last_waker is not None:
            return f"last signalled by {self.process.label(awaited.last_waker)}, which waits too"
        if not awaited.helpers:
            return _UNHEARD[awaited.reason] if self.is_unheard(thread) else ""
        helpers = list(awaited.helpers)
        shown = helpers[:3 if awaited.relation in (_HELD, _EXPECTS, _SHARED) else 1]
        more = f" and {len(helpers) - 3:,} more" if len(shown) == 3 < len(helpers) else ""
        labels = (self.process.label(helper) + (" (ended)" if self.has_ended(helper) else "")
                  for helper in shown)
        return f"{awaited.relation} {', '.join(labels)}{more}"
