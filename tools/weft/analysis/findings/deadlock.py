"""Threads that will never be woken: they wait for each other, or for a thread that has ended."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from weft.analysis.blockers import ENDS, SIGNALS, TOO_SOON, Awaited
from weft.analysis.findings.evidence import (EXAMPLES, Finding, at_line, moment, since, some, taken,
                                             wait_place)
from weft.analysis.findings.inquiry import Inquiry
from weft.analysis.spans import is_waiting
from weft.analysis.waits import NO_DEADLINE
from weft.text import count, printable
from weft.trace.format import PRIMORDIAL, Cause, Kind, Reason, one_of

_LOCK_ORDER = "Take locks in the same order everywhere, and hold none across a join."
_SAY_GOODBYE = "Before a thread ends, have it tell those who wait for it that no more will come."
_LOST_SIGNAL = ("A signal with no waiter is lost. Keep the fact in a variable, wait only while it "
                "is false, and signal on every path that makes it true.")
_BROADCAST = ("A signal wakes only one waiter, and the last passed these over. Broadcast when a "
              "change concerns them all, or give each kind of waiter a condition of its own.")
_MISSED_CHANGE = ("A signal came too soon or not at all, or the fact was false again when they "
                  "looked. After every change, signal the condition that they wait on.")
_READS_TWICE = ("It asks to read again while it reads, and so queues behind a writer that waits "
                "for it. Take a reader/writer lock only once.")
_NESTED = ("It waits for a signal while it holds a lock that others need, perhaps to send that "
           "signal. Unlock before waiting.")
_SHORT_OF_THREADS = "A barrier needs as many threads as it was made for, in every round."


class _Stuck:
    """The threads that nobody can help, and the findings about them."""

    def __init__(self, inquiry: Inquiry) -> None:
        self.inquiry, self.process, self.blockers = inquiry, inquiry.process, inquiry.blockers
        self.waiting = inquiry.standing.waiting
        self.awaits = self.blockers.awaits
        self.is_guess = one_of(self.waiting.state, *SIGNALS)
        self._visited: set[int] = set()
        self._done: set[Awaited] = set()
        self.followers: dict[int, list[Awaited]] = {}  # What cannot happen without each thread.
        for awaited in dict.fromkeys(self.awaits.values()):
            for helper in awaited.helpers if awaited.certain else ():
                self.followers.setdefault(helper, []).append(awaited)

    def event(self, thread: int) -> int:
        return int(self.waiting.event[self.blockers.index_of[thread]])

    def target(self, thread: int) -> str:
        """What a thread waits for, in words."""
        state = int(self.waiting.state[self.blockers.index_of[thread]])
        if state in ENDS:
            label = self.process.label(self.awaits[thread].address)
            return f"{label} to end" if state == Reason.JOIN else f"its coroutine {label}"
        return self.process.awaited(state, self.event(thread)) or "an interrupt or a wake"

    def story(self, thread: int) -> str:
        process, event, note = self.process, self.event(thread), self.blockers.note(thread)
        target = self.target(thread).removesuffix(at_line(process, event))
        return (f"{process.label(thread)} waits{wait_place(process, event)} for {target}"
                f"{f', {note}' if note else ''}, since {since(process, event)}")

    def stories(self, threads: list[int], most: int = 2 * EXAMPLES) -> list[str]:
        return some([self.story(thread) for thread in threads[:most]], len(threads))

    def takings(self, threads: list[int]) -> list[str]:
        """Where these threads took the locks that they keep from each other."""
        process, among = self.process, set(threads)
        locks = {self.awaits[t]: t for t in threads if t in self.awaits and self.awaits[t].held}
        holds = ((holder, waiter, start) for lock, waiter in locks.items()
                 for holder, start in lock.helpers.items() if holder in among)
        return [f"at {site}, {process.label(holder)} took "
                f"{self.target(waiter).removesuffix(f' at {site}')}, at {moment(process, start)}"
                for holder, waiter, start in islice(holds, 2 * EXAMPLES)
                if (site := printable(process.taken_at(start)))]

    def behind(self, threads: list[int]) -> list[int]:
        """Who else waits for a lock that these threads hold, or for their end, and so on."""
        found, seen = dict.fromkeys(threads), set()
        pending = list(threads)
        while pending:
            for awaited in self.followers.get(pending.pop(), ()):
                if awaited not in seen:
                    seen.add(awaited)
                    pending += [thread for thread in awaited.waiters if thread not in found]
                    found.update(dict.fromkeys(awaited.waiters))
        return list(found)[len(threads):]

    def ended(self, thread: int) -> list[str]:
        """When a thread ended, if the trace still has that."""
        process = self.process
        exits = process.where(Kind.EXIT)
        return [f"{process.label(thread)} ended at {moment(process, at)}"
                for at in exits[process.records["thread"][exits] == thread][-1:]]

    def early_signal(self, awaited: Awaited) -> list[str]:
        return [f"that signal was sent{at_line(self.process, at)}, at {moment(self.process, at)}"
                for at in awaited.helpers.values() if awaited.relation == TOO_SOON]

    def finding(self, kind: str, summary: str, threads: list[int], evidence: list[str],
                advice: str) -> Iterator[Finding]:
        behind = self.behind(threads)
        if self.inquiry.is_chosen(np.array(threads + behind)).any():
            if behind:
                evidence = [*evidence, f"{count(len(behind), 'more thread')} cannot go on "
                            "as a result"]
            yield Finding(kind, summary, evidence, advice, threads,
                          [self.process.first + self.event(thread) for thread in threads])

    def is_idle_pool(self, awaited: Awaited) -> bool:
        """Several threads that only main waits for, while input may yet bring them work."""
        return (not awaited.needs_all and not awaited.held and len(awaited.waiters) > 1
                and bool(self.inquiry.standing.needs_input.any())
                and self.behind(awaited.waiters) == [PRIMORDIAL])

    def may_be_resting(self, threads: list[int]) -> bool:
        """A pool and its dispatcher that hold nobody up, while input may yet bring them work."""
        groups = [self.awaits[thread].waiters for thread in threads]
        return (any(group[1:] for group in groups) and bool(self.inquiry.standing.needs_input.any())
                and not self.behind([thread for group in groups for thread in group]))

    def whom(self, awaited: Awaited) -> str:
        threads = awaited.waiters
        return count(len(threads), "thread") if threads[1:] else self.process.label(threads[0])

    def was_passed_over(self, thread: int) -> bool:
        """Whether the last signal came during its wait, and woke a thread that is not its like."""
        awaited, records = self.awaits[thread], self.process.records
        if awaited.reason != Reason.CONDITION or (awaited.last_wake or 0) < self.event(thread):
            return False
        woken = int(records["thread"][awaited.last_wake])
        return (self.awaits.get(woken) is not awaited
                or records["b"][self.event(woken)] != records["b"][self.event(thread)])

    def advice(self, threads: list[int], otherwise: str = _LOST_SIGNAL) -> str:
        """By what has gone wrong with the signals that these threads wait for, if any."""
        guesses = [thread for thread in threads if thread in self.awaits
                   and not self.awaits[thread].certain and not self.awaits[thread].held]
        if any(other.held for thread in guesses for other in self.followers.get(thread, ())):
            return _NESTED
        if any(map(self.was_passed_over, guesses)):
            return _BROADCAST
        if any(self.awaits[thread].reason == Reason.BARRIER for thread in guesses):
            return _SHORT_OF_THREADS
        if any(map(self.blockers.is_unheard, guesses)):
            return _LOST_SIGNAL
        return _MISSED_CHANGE if guesses and otherwise != _SAY_GOODBYE else otherwise

    def cycle(self, threads: list[int]) -> Iterator[Finding]:
        signals = [t for t in threads if not self.awaits[t].certain and not self.awaits[t].held]
        if signals == threads and self.may_be_resting(threads):
            return iter(())
        summary = (f"{len(threads):,} threads wait for each other in a cycle" if threads[1:]
                   else f"{self.process.label(threads[0])} waits for itself")
        if len(signals) == 1:
            summary = (f"nobody can wake {self.whom(self.awaits[signals[0]])} from "
                       f"{self.target(signals[0])}: whoever would signal is waiting too")
        elif any(self.awaits[thread].waiters[1:] for thread in signals):
            summary = "threads wait for each other's signals in a cycle"
        # Those who wait for the same signal are no less stuck. A reader waits behind a writer.
        reads_twice = len(threads) == 1 and Reason.READ_LOCK == self.waiting.state[
            self.blockers.index_of[threads[0]]]
        threads = list(dict.fromkeys(threads + [
            other for awaited in map(self.awaits.__getitem__, threads)
            if reads_twice or not awaited.certain and not awaited.held
            for other in awaited.waiters]))
        return self.finding("deadlock", summary, threads,
                            self.stories(threads) + self.takings(threads),
                            _READS_TWICE if reads_twice else self.advice(threads, _LOCK_ORDER))

    def missed_its_signal(self, awaited: Awaited) -> bool:
        """Whether the only waiter went straight to its wait, after the signal had been sent."""
        if awaited.relation != TOO_SOON or len(awaited.waiters) > 1:
            return False
        spans = self.process.spans_of(awaited.waiters[0])
        later = (spans.event > min(awaited.helpers.values())) & is_waiting(spans.state)
        return bool(np.count_nonzero(later) == 1)

    def dead_end(self, awaited: Awaited, gone: int) -> Iterator[Finding]:
        """The waiters of something that a thread which has ended should have given them."""
        process, threads = self.process, awaited.waiters
        what, who = self.target(threads[0]), process.label(gone)
        evidence = self.stories(threads, EXAMPLES - 2)
        if awaited.held:
            holders = list(filter(self.blockers.has_ended, awaited.helpers))
            for holder in holders[:EXAMPLES - 2]:
                start = awaited.helpers[holder]
                evidence += [f"{process.label(holder)} had held it since {since(process, start)}"
                             f"{taken(process, start)}", *self.ended(holder)]
            summary = (f"{len(holders):,} threads ended while they held {what}" if holders[1:]
                       else f"{who} ended while it held {what}")
            return (replace(found, threads=[threads[0], *holders, *threads[1:]])
                    for found in self.finding(
                        "abandoned-lock", summary, threads, evidence,
                        "Nobody else can unlock it. Unlock on every path out of a thread."))
        # Spare threads outlive their signallers too. What differs is that nobody needs them to end.
        missed = self.missed_its_signal(awaited)
        if missed or awaited.needs_all or PRIMORDIAL in threads or self.behind(threads):
            evidence += self.early_signal(awaited)
            return self.finding(
                "deadlock" if self.inquiry.standing.is_deadlock else "never-woken",
                f"nobody is left to wake {self.whom(awaited)} from {what}",
                threads, evidence + self.ended(gone), self.advice(threads, _SAY_GOODBYE))
        return iter(())

    def roots(self, stuck: set[int]) -> Iterator[Finding]:
        """Follows each stuck thread's wait to a cycle, or to a thread that has ended, once."""
        visited, done = self._visited, self._done
        for thread in self.awaits:
            path: dict[int, None] = {}
            while thread in stuck and thread not in visited:
                visited.add(thread)
                path[thread] = None
                awaited = self.awaits[thread]
                if awaited in done and not awaited.helpers.keys() & path.keys():
                    break
                if self.is_idle_pool(awaited):
                    break
                done.add(awaited)
                gone = [other for other in awaited.helpers if self.blockers.has_ended(other)]
                alive = [other for other in awaited.helpers if other in stuck]
                if gone and (awaited.needs_all or not alive):
                    self.inquiry.explained.add(awaited.address)
                    yield from self.dead_end(awaited, gone[0])
                    break
                thread = next((other for other in alive if other in path), alive[0])
                if thread in path:
                    yield from self.cycle(list(path)[list(path).index(thread):])
        self.inquiry.explained.update(self.awaits[thread].address for thread in stuck
                                      if self.awaits[thread].held)

    def standstill(self) -> Iterator[Finding]:
        """Everyone waits, for reasons that say nothing of whose fault it is."""
        first = [t for t in self.waiting.thread.tolist()
                 if t not in self.awaits or not self.awaits[t].certain]
        if not first:
            return iter(())
        self.inquiry.explained.update(awaited.address for awaited in self.awaits.values())
        # A thread that others wait for is more likely the cause than a spare one.
        first.sort(key=lambda thread: thread not in self.followers)
        evidence = self.stories(first) + self.stories(self.behind(first), EXAMPLES - 2)
        evidence += self.takings(first + self.behind(first))
        exits = self.process.where(Kind.EXIT)
        exits = exits[self.process.records["thread"][exits] != PRIMORDIAL]
        evidence += [f"the last thread to end was {self.process.label(end['thread'])}, at "
                     f"{moment(self.process, at)}"
                     for at, end in zip(exits[-1:], self.process.records[exits[-1:]])]
        threads = first + self.behind(first)
        return self.finding("deadlock", "every thread is waiting, and nothing is left to wake one",
                            threads, evidence, self.advice(first))

    def drained(self) -> Iterator[Finding]:
        """Semaphores of which threads borrow units, when all who ever gave one back wait too."""
        process, standing = self.process, self.inquiry.standing
        late = self.waiting.thread[self.inquiry.overdue & (self.waiting.state == Reason.SEMAPHORE)]
        for awaited in dict.fromkeys(map(self.awaits.__getitem__, late.tolist())):
            if awaited.helpers or process.first:
                continue
            uses = np.flatnonzero(one_of(process.kind[:standing.position + 1], Kind.ACQUIRE,
                                         Kind.RELEASE))
            uses = uses[process.records["a"][uses] == awaited.address]
            uses = uses[np.argsort(process.records["thread"][uses], kind="stable")]
            takes, thread = process.kind[uses] == Kind.ACQUIRE, process.records["thread"][uses]
            returned = np.append(~takes[1:] & (thread[1:] == thread[:-1]), False) & takes
            kept = np.sort(uses[takes & ~returned])
            # Where a unit stands for a job, threads give what they never took.
            if len(kept) and 0 < returned.sum() == (~takes).sum():
                self.inquiry.explained.add(awaited.address)
                leaks = [f"{process.label(process.records['thread'][at])} took a unit at "
                         f"{moment(process, at)}, and never gave it back" for at in kept[:EXAMPLES]]
                yield from self.finding(
                    "deadlock", f"every unit of {self.target(awaited.waiters[0])} has leaked",
                    awaited.waiters, self.stories(awaited.waiters, EXAMPLES - 2)
                    + some(leaks, len(kept)), "Give a unit back on every path that took one.")

    def is_joined(self, thread: int) -> bool:
        return any(other.reason == Reason.JOIN for other in self.followers.get(thread, ()))

    def forgotten(self) -> Iterator[Finding]:
        """Threads that do not look spare, and wait for what only the program itself could give."""
        process, inquiry, standing = self.process, self.inquiry, self.inquiry.standing
        suspects = inquiry.overdue & (standing.deadlines == NO_DEADLINE)
        if not (suspects & (self.is_guess | standing.needs_input)).any() or (
                standing.needs_input & ~standing.reads_own).any():
            return
        wakes = process.where(Kind.WAKE)
        wakes = wakes[(wakes <= standing.position)
                      & (process.records["detail"][wakes] != Cause.TIMER)]
        is_quiet = (standing.now - process.time[wakes[-1] if len(wakes) else 0]
                    >= min(inquiry.long_enough, inquiry.stuck - standing.unseen))
        peers = np.bincount(inquiry.role_of(process.threads))
        for awaited in dict.fromkeys(self.awaits[thread] for thread in
                                     self.waiting.thread[suspects & self.is_guess].tolist()):
            first, alone = awaited.waiters[0], len(awaited.waiters) == 1
            # So do healthy threads wait for their first job, or to be told to shut down.
            if not awaited.needs_all and not awaited.helpers and self.blockers.is_unheard(first):
                continue
            is_needed = is_quiet and any(map(self.is_joined, awaited.waiters))
            is_unique = alone and peers[inquiry.role_of(np.array([first]))[0]] == 1
            if is_needed and alone and not awaited.helpers or self.blockers.is_unheard(first) and (
                    is_needed or is_unique or awaited.needs_all):
                yield from self.finding(
                    "never-woken", f"nobody wakes {self.whom(awaited)} from {self.target(first)}",
                    awaited.waiters,
                    self.stories(awaited.waiters, EXAMPLES) + self.early_signal(awaited),
                    self.advice(awaited.waiters))
        # Idle connections are all alike, and a pipe for signals has one reader.
        readers = self.waiting.thread[suspects & standing.reads_own].tolist()
        if is_quiet and readers[1:] and (
                standing.unseen == NO_DEADLINE or PRIMORDIAL in readers
                or any(map(self.is_joined, readers)) or np.ptp(inquiry.role_of(np.array(readers)))):
            yield from self.finding(
                "deadlock", f"{len(readers):,} threads each wait for the program itself to write",
                readers, self.stories(readers),
                "If each reads before it writes, none ever writes. Let one of them go first.")


def deadlocks(inquiry: Inquiry) -> Iterator[Finding]:
    """A wait for a lock or a join counts at once; one for a signal, when it is overdue."""
    stuck = _Stuck(inquiry)
    certain = inquiry.blockers.hopeless(~stuck.is_guess)
    found = list(islice(stuck.roots(certain), 2 * EXAMPLES))
    if (stuck.is_guess & inquiry.overdue).any() and len(found) < 2 * EXAMPLES:
        likely = inquiry.blockers.hopeless(~stuck.is_guess | inquiry.overdue)
        found += islice(stuck.roots(likely), 2 * EXAMPLES - len(found))
    found += islice(stuck.drained(), EXAMPLES)
    if not found:
        rest = stuck.standstill() if inquiry.standing.is_deadlock else stuck.forgotten()
        found = list(islice(rest, EXAMPLES))
    yield from found
