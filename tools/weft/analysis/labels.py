"""What to call a trace's threads, and the things they wait for."""

from bisect import bisect
from collections import defaultdict
from functools import cached_property
from operator import itemgetter

import numpy as np

from weft.text import printable
from weft.trace.format import (CONNECTING, IDLE, PARKED_DETAILS, PRIMORDIAL, REPEATED, Array,
                               Aspect, Kind, Reason, byte_table, one_of, text_at)
from weft.trace.sites import Sites

_NOT_A_WAIT = 255
_PARKED_REASON = byte_table(PARKED_DETAILS, default=_NOT_A_WAIT)
_ADDRESSED = {Reason.MUTEX: "mutex", Reason.CONDITION: "condition", Reason.OTHER: "object",
              Reason.SEMAPHORE: "semaphore", Reason.READ_LOCK: "rwlock",
              Reason.WRITE_LOCK: "rwlock", Reason.BARRIER: "barrier"}
_LONGEST_LEAD = 16  # Records from a descriptor's `label` to the `park` that it was written for.
_LATEST = 2**63  # Later than any event.


class _ByThread:
    """One event for each thread that has any: the first of `events` that is about it."""

    def __init__(self, records: Array, events: Array) -> None:
        self.threads, where = np.unique(records["thread"][events], return_index=True)
        self.events = events[where]

    def get(self, thread: int) -> int | None:
        """Its event, if it has one."""
        at = self.threads.searchsorted(np.uint32(thread & 0xFFFFFFFF))
        found = at < len(self.threads) and self.threads[at] == thread
        return int(self.events[at]) if found else None


class Names:
    """Each thread's last name, or else its start function's. Decoded on demand: there may be a
    million."""

    def __init__(self, records: Array, kind: Array, sites: Sites) -> None:
        self._records, self._sites = records, sites
        self.given = _ByThread(records, np.flatnonzero(kind == Kind.NAME)[::-1])
        self.started = _ByThread(records, np.flatnonzero(kind == Kind.START))
        self._decoded: dict[int, str] = {}

    @cached_property
    def threads(self) -> Array:
        """Those that have either."""
        return np.union1d(self.given.threads, self.started.threads)

    @cached_property
    def starts(self) -> dict[int, str]:
        """The name of each start function, by address."""
        return self._sites.starts(np.unique(self._records["a"][self.started.events]).tolist())

    def __getitem__(self, thread: int) -> str:
        """The name as the program gave it, or as its source has it, or '' for none."""
        if thread not in self._decoded:
            name = "" if (at := self.given.get(thread)) is None else text_at(self._records, at)
            if not name and (at := self.started.get(thread)) is not None:
                name = self.starts[int(self._records["a"][at])]
            self._decoded[thread] = name
        return self._decoded[thread]

    def is_line(self, thread: int) -> bool:
        """Whether it is called after a line of the source, as a lambda is."""
        return self.given.get(thread) is None and self[thread].rpartition(":")[2].isdecimal()


def thread_label(thread: int, name: str) -> str:
    """'worker #3'. The number is the thread's id, the same that gdb shows."""
    if thread == IDLE:
        return "idle"
    return f"{printable(name) or ('main' if thread == PRIMORDIAL else 'thread')} #{thread}"


class _Meanings:
    """Which record says what an address, or a descriptor, stood for at each event."""

    def __init__(self) -> None:
        self._events: dict[int, list[int]] = defaultdict(list)

    def learn(self, subjects: Array, events: Array, repeated: Array) -> None:
        """A census's repetition is news only if nothing came before it."""
        order = np.argsort(subjects, kind="stable")
        subjects, events, fresh = subjects[order], events[order], ~repeated[order]
        keys, starts = np.unique(subjects, return_index=True)
        for key, start, stop in zip(keys.tolist(), starts, (*starts[1:], len(subjects))):
            known = self._events[key]
            fresh[start] |= not known
            known += events[start:stop][fresh[start:stop]].tolist()

    def around(self, subject: int, event: int) -> tuple[int | None, int | None]:
        """The last such record up to `event`, and the one after that."""
        events = self._events.get(subject, [])
        at = bisect(events, event)
        return events[at - 1] if at else None, events[at] if at < len(events) else None


class Objects:
    """Names locks, conditions and descriptors. Those with no name of their own, and shared stacks,
    are numbered by first appearance: addresses change from run to run, and these numbers do not.

    Addresses and descriptors are used again, so a name is that of the time of an event.
    """

    def __init__(self, sites: Sites) -> None:
        self._sites = sites
        self._numbers: dict[str, dict[int, int]] = {
            noun: {} for noun in (*_ADDRESSED.values(), "stack")}
        self._addresses, self._descriptors = _Meanings(), _Meanings()
        self._batches: list[tuple[int, Array]] = []  # Each with the number of its first event.
        self._first_uses: set[int] = set()  # To be looked up together.
        self._names: dict[tuple[int, int | None, int | None], tuple[str, str]] = {}

    def learn(self, records: Array, first: int, part: slice) -> None:
        """Take in `records[part]`, which follow those before. records[0] is event `first`."""
        batch = records[part]
        kind, detail = batch["kind"].copy(), batch["detail"].copy()
        self._number(batch["a"], kind, detail)
        at = np.flatnonzero(one_of(kind, Kind.OBJECT, Kind.LABEL))
        if not len(at):
            return
        self._batches.append((first + part.start, records[part.start:]))
        is_label = kind[at] == Kind.LABEL
        aspect = np.where(is_label, detail[at] % REPEATED, int(Aspect.FIRST_USE))
        repeated = is_label & (detail[at] >= REPEATED)
        for meanings, own in ((self._descriptors, aspect == Aspect.DESCRIPTOR),
                              (self._addresses, aspect != Aspect.DESCRIPTOR)):
            meanings.learn(batch["a"][at[own]], first + part.start + at[own], repeated[own])
        self._first_uses.update(np.unique(batch["b"][at[aspect == Aspect.FIRST_USE]]).tolist())

    def label(self, noun: str, address: int, event: int = _LATEST) -> str:
        """'mutex table', 'mutex 2 at bank.c:12', or just 'mutex 2'."""
        if not address:
            return noun
        name, place = self.name(address, event) if noun != "stack" else ("", "")
        numbers = self._numbers[noun]
        number = numbers.setdefault(address, len(numbers) + 1)
        return f"{noun} {name}" if name else f"{noun} {number}" + f" at {place}" * bool(place)

    def name(self, address: int, event: int = _LATEST) -> tuple[str, str]:
        """An object's name, if it has one; or else the line that first used it."""
        key = (address, *self._addresses.around(address, event))
        if key not in self._names:
            name, place = self._find_name(*key)
            self._names[key] = printable(name), printable(place)
        return self._names[key]

    def descriptor(self, number: int, event: int = _LATEST) -> str:
        """'listener 127.0.0.1:80', 'peer 192.0.2.7:5123', 'pipe', or '' if it is not known."""
        key = (-1, *self._descriptors.around(number, event))
        if key not in self._names:
            at = self._in_force(*key[1:])
            self._names[key] = "" if at is None else printable(self._text(at)), ""
        return self._names[key][0]

    def is_listener(self, number: int, event: int = _LATEST) -> bool:
        """Whether to wait until this descriptor is readable is to wait for a connection."""
        return self.descriptor(number, event).partition(" ")[0] == "listener"

    def is_connect(self, number: int, event: int) -> bool:
        """Whether the wait to write that began at `event` is in connect."""
        at = self._in_force(*self._descriptors.around(number, event))
        if at is None or event - at > _LONGEST_LEAD or not int(self._from(at)["b"][0]) & CONNECTING:
            return False
        return at > event or Kind.PARK not in self._from(at)["kind"][:event - at]

    def ends(self, number: int, event: int) -> tuple[int, int]:
        """A loopback connection's own port and its peer's; (1, 1) for a pipe or a socket pair of
        which the process has both ends; else (0, 1)."""
        at = self._in_force(*self._descriptors.around(number, event))
        own = 0 if at is None else int(self._from(at)["b"][0]) % CONNECTING
        port = self.descriptor(number, event).rpartition(":")[2]
        return own, int(port) if own and port.isdecimal() else 1

    def awaited(self, reason: int, value: int, event: int = _LATEST) -> str:
        """The object of a wait: 'mutex table', 'fd 5 (pipe)', '#3', or '' if it has none."""
        if reason in _ADDRESSED and (value or reason != Reason.OTHER):
            return self.label(_ADDRESSED[Reason(reason)], value, event)
        if reason in (Reason.READ, Reason.WRITE):
            what = self.descriptor(value, event)
            return f"fd {value} ({what})" if what else f"fd {value}"
        if reason in (Reason.JOIN, Reason.RESUME):
            return f"#{value}"
        return f"{value} fd{'s' * (value != 1)}" if reason == Reason.POLL else ""

    def _number(self, addresses: Array, kind: Array, detail: Array) -> None:
        reason = np.where(one_of(kind, Kind.PARK, Kind.OBJECT, Kind.ACQUIRE, Kind.RELEASE), detail,
                          np.uint8(_NOT_A_WAIT))
        reason[kind == Kind.PRESENT] = _PARKED_REASON[detail[kind == Kind.PRESENT]]
        reason[(kind == Kind.OWNER) & (detail == 0)] = Reason.MUTEX
        reason[reason == Reason.WRITE_LOCK] = Reason.READ_LOCK
        mentions = {noun: reason == code for code, noun in _ADDRESSED.items()
                    if code != Reason.WRITE_LOCK}
        mentions["stack"] = one_of(kind, Kind.COPY_IN, Kind.COPY_OUT, Kind.SHARED_STACK)
        for noun, where in mentions.items():
            found, first = np.unique(addresses[where], return_index=True)
            numbers = self._numbers[noun]
            found = found[np.argsort(first)]
            for address in found[found != 0].tolist():
                numbers.setdefault(address, len(numbers) + 1)

    def _from(self, event: int) -> Array:
        first, records = self._batches[bisect(self._batches, event, key=itemgetter(0)) - 1]
        return records[event - first:]

    def _text(self, label: int) -> str:
        rest = self._from(label)[1:]
        return text_at(rest, 0) if len(rest) and rest["kind"][0] == Kind.TEXT else ""

    def _detail(self, event: int | None) -> int:
        """That of a label; an `object` says as much as a label of its first use."""
        record = None if event is None else self._from(event)[0]
        is_label = record is not None and record["kind"] == Kind.LABEL
        return int(record["detail"]) if record is not None and is_label else Aspect.FIRST_USE

    def _in_force(self, before: int | None, after: int | None) -> int | None:
        """What a census repeats was true before it, and a pointer is found just after first use."""
        detail = self._detail(after)
        return after if detail == Aspect.POINTER or detail >= REPEATED else before

    def _find_name(self, address: int, before: int | None, after: int | None) -> tuple[str, str]:
        at = self._in_force(before, after)
        aspect, where = self._detail(at) % REPEATED, 0 if at is None else self._from(at)["b"][0]
        if at is not None and aspect == Aspect.NAME:
            return self._text(at), ""
        if aspect == Aspect.POINTER:
            if name := self._sites.variable(int(where)):
                return name, ""
            # A stripped program has only the first use, which came just before.
            used = self._addresses.around(address, (at or 0) - 1)[0]
            where = 0 if used is None else self._from(used)["b"][0]
        if name := self._sites.variable(address):
            return name, ""
        self._sites.look_up(self._first_uses)
        self._first_uses.clear()
        return "", self._sites[int(where)]
