"""What to call a trace's threads, and the things they wait for."""

import numpy as np

from weft.text import printable
from weft.trace.format import (IDLE, PARKED_DETAILS, PRIMORDIAL, Array, Kind, Reason, byte_table,
                               one_of, text_at)

_NOT_A_WAIT = 255
_PARKED_REASON = byte_table(PARKED_DETAILS, default=_NOT_A_WAIT)
_ADDRESSED = {Reason.MUTEX: "mutex", Reason.CONDITION: "condition", Reason.OTHER: "object",
              Reason.SEMAPHORE: "semaphore", Reason.READ_LOCK: "rwlock",
              Reason.WRITE_LOCK: "rwlock", Reason.BARRIER: "barrier"}


class Names:
    """The last name that each thread took. Decoded on demand: there may be a million."""

    def __init__(self, records: Array, kind: Array) -> None:
        self._records = records
        newest_first = np.flatnonzero(kind == Kind.NAME)[::-1]
        self.threads, where = np.unique(records["thread"][newest_first], return_index=True)
        self.events = newest_first[where]
        self._decoded: dict[int, str] = {}

    def __getitem__(self, thread: int) -> str:
        """The name as the program gave it, or '' for none."""
        if thread not in self._decoded:
            at = self.threads.searchsorted(np.uint32(thread & 0xFFFFFFFF))
            named = at < len(self.threads) and self.threads[at] == thread
            self._decoded[thread] = text_at(self._records, self.events[at]) if named else ""
        return self._decoded[thread]


def thread_label(thread: int, name: str) -> str:
    """'worker #3'. The number is the thread's id, the same that gdb shows."""
    if thread == IDLE:
        return "idle"
    return f"{printable(name) or ('main' if thread == PRIMORDIAL else 'thread')} #{thread}"


class Objects:
    """Numbers mutexes, conditions and shared stacks by first appearance.

    Addresses change from run to run; these numbers do not.
    """

    def __init__(self) -> None:
        self._numbers: dict[str, dict[int, int]] = {
            noun: {} for noun in (*_ADDRESSED.values(), "stack")}

    def learn(self, records: Array) -> None:
        """Number the objects in `records`, which follow those learnt before."""
        kind, detail = records["kind"].copy(), records["detail"].copy()
        reason = np.where(one_of(kind, Kind.PARK, Kind.OBJECT, Kind.ACQUIRE, Kind.RELEASE), detail,
                          np.uint8(_NOT_A_WAIT))
        reason[kind == Kind.PRESENT] = _PARKED_REASON[detail[kind == Kind.PRESENT]]
        reason[kind == Kind.OWNER] = Reason.MUTEX
        reason[reason == Reason.WRITE_LOCK] = Reason.READ_LOCK
        mentions = {noun: reason == code for code, noun in _ADDRESSED.items()
                    if code != Reason.WRITE_LOCK}
        mentions["stack"] = one_of(kind, Kind.COPY_IN, Kind.COPY_OUT, Kind.SHARED_STACK)
        for noun, where in mentions.items():
            addresses, first = np.unique(records["a"][where], return_index=True)
            for address in addresses[np.argsort(first)].tolist():
                self.label(noun, address)

    def label(self, noun: str, address: int) -> str:
        """'mutex 1'."""
        numbers = self._numbers[noun]
        return f"{noun} {numbers.setdefault(address, len(numbers) + 1)}" if address else noun

    def awaited(self, reason: int, value: int) -> str:
        """The object of a wait: 'mutex 1', 'fd 5', '#3', or '' if it has none."""
        if reason in _ADDRESSED and (value or reason != Reason.OTHER):
            return self.label(_ADDRESSED[Reason(reason)], value)
        if reason in (Reason.READ, Reason.WRITE):
            return f"fd {value}"
        if reason in (Reason.JOIN, Reason.RESUME):
            return f"#{value}"
        return f"{value} fd{'s' * (value != 1)}" if reason == Reason.POLL else ""
