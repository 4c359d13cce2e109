"""Says what each event means, as named fields and as one plain sentence."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from weft.analysis.labels import Objects, thread_label
from weft.analysis.values import value_text
from weft.text import count, duration, fatal_deed, interest, printable
from weft.trace.format import (COROUTINE, FOREVER, IDLE, JOINABLE, PRESENCES, RECORDS_PER_TEXT,
                               REPEATED, SITED, Array, Aspect, Cause, Kind, Preemption, Presence,
                               Reason, one_of, text_at)
from weft.trace.reader import TraceFile

_KINDS, _REASONS, _CAUSES, _PRESENCES = (
    {member.value: member.name.lower() for member in names}
    for names in (Kind, Reason, Cause, Presence))

_WAITS = {
    Reason.OTHER: "parks until the program wakes it",
    Reason.SLEEP: "goes to sleep",
    Reason.NAP: "naps until the idle thread's next turn",
    Reason.CONDITION: "waits for a signal on {object}",
    Reason.MUTEX: "waits for {object}",
    Reason.JOIN: "waits for {other} to end",
    Reason.READ: "waits until {object} is readable",
    Reason.WRITE: "waits until {object} is writable",
    Reason.POLL: "waits in poll on {object}",
    Reason.RESUME: "waits while its coroutine {other} runs",
    Reason.SUSPENDED: "is suspended until someone resumes it",
    Reason.EVENT_LOOP: "waits for the event loop's next turn",
    Reason.SEMAPHORE: "waits for a unit of {object}",
    Reason.READ_LOCK: "waits to read under {object}",
    Reason.WRITE_LOCK: "waits to write under {object}",
    Reason.BARRIER: "waits for the others at {object}",
}
_PURPOSES: dict[int, str] = {Reason.READ_LOCK: " for reading", Reason.WRITE_LOCK: " for writing"}
_SIGNALS = {1: ("signal", "signals"), 2: ("broadcast", "broadcasts on")}


def _signed(field: int) -> int:
    return int(np.uint64(field).astype(np.int64))


@dataclass(slots=True)
class Event:
    """A row of `weft dump`. docs/visualizer.md says what each field holds."""

    process: int
    event: int
    time_ns: int
    thread: int
    name: str
    kind: str
    detail: str = ""
    object: str = ""
    other: int | None = None
    value: int | None = None
    text: str = ""
    site: str = ""
    sentence: str = ""


class Narrator:
    """Describes the events of one file. A kind's sentence comes from the method of its name."""

    def __init__(self, file: TraceFile, origin: int, objects: Objects,
                 name_of: Callable[[int], str]) -> None:
        self._file, self._origin, self._objects, self._name_of = file, origin, objects, name_of
        self._describers: dict[int, Callable[[Event, int, int, int], str]] = {
            kind: getattr(self, f"_{name}", self._unexplained)
            for kind, name in _KINDS.items() if kind not in (Kind.TEXT, Kind.VALUE)}

    def events(self, records: Array, first: int, part: slice) -> Iterator[Event]:
        """Describe `records[part]`, where records[0] is event number `first`."""
        batch = records[part]
        sited = one_of(batch["kind"], *SITED)
        callers = batch[batch["kind"] == Kind.CALLER]
        sites = np.concatenate((batch["b"][sited], callers["a"], callers["b"]))
        self._file.sites.look_up(np.unique(sites).tolist())
        self._file.sites.starts(np.unique(batch["a"][batch["kind"] == Kind.START]).tolist())
        for index, (time, thread, kind, detail, _, a, b) in enumerate(batch.tolist(), part.start):
            describe = self._describers.get(kind)
            if describe is None:
                continue
            event = Event(self._file.number, first + index, time - self._origin, thread,
                          self._name_of(thread), _KINDS[kind])
            if event.kind in ("name", "mark", "policy"):
                event.text = text_at(records, index)
            elif kind in (Kind.LOAD, Kind.STORE) and index + 1 < len(records) \
                    and records["kind"][index + 1] == Kind.VALUE:
                event.value = _signed(records["a"][index + 1])
            event.sentence = describe(event, detail, a, b)
            yield event

    def _who(self, thread: int) -> str:
        return thread_label(thread, self._name_of(thread))

    def _what(self, event: Event, reason: int, value: int) -> str:
        event.object = self._objects.awaited(reason, value, event.event)
        return event.object

    def _unexplained(self, event: Event, detail: int, a: int, b: int) -> str:
        return f"{self._who(event.thread)}: {event.kind}, detail {detail}, a {a}, b {b}"

    def _create(self, event: Event, flags: int, creator: int, site: int) -> str:
        event.other, event.site = creator, self._file.sites[site]
        event.detail = "coroutine" if flags & COROUTINE else "joinable" if flags & JOINABLE else ""
        fate = "a coroutine that waits to be resumed" if flags & COROUTINE \
            else "which joins the run queue"
        return f"{self._who(creator)} creates {self._who(event.thread)}, {fate}"

    def _name(self, event: Event, *_: int) -> str:
        event.name = event.text
        return f'#{event.thread} is named "{printable(event.text)}"'

    def _mark(self, event: Event, *_: int) -> str:
        return f'{self._who(event.thread)} marks "{printable(event.text)}"'

    def _switch(self, event: Event, _: int, to: int, number: int) -> str:
        event.other, event.value = to, number
        if to == event.thread:
            return f"switch {number}: {self._who(to)} keeps the processor"
        return f"switch {number}: {self._who(event.thread)} hands the processor to {self._who(to)}"

    def _park(self, event: Event, reason: int, awaited: int, site: int) -> str:
        event.detail, event.site = _REASONS[reason], self._file.sites[site]
        self._what(event, reason, awaited)
        if reason == Reason.READ and self._objects.is_listener(awaited, event.event):
            return f"{self._who(event.thread)} waits to accept a connection on {event.object}"
        if reason == Reason.WRITE and self._objects.is_connect(awaited, event.event):
            return f"{self._who(event.thread)} waits to connect {event.object}"
        other = ""
        if reason in (Reason.JOIN, Reason.RESUME):
            event.other, other = awaited, self._who(awaited)
        wait = _WAITS.get(Reason(reason), "waits: {reason}").format(
            object=event.object, other=other, reason=event.detail)
        return f"{self._who(event.thread)} {wait}"

    def _wake(self, event: Event, cause: int, waker: int, descriptor: int) -> str:
        event.detail, event.other = _CAUSES[cause], waker
        woken = f"{self._who(event.thread)}, which joins the run queue"
        if cause == Cause.DESCRIPTOR:
            return (f"{self._what(event, Reason.READ, descriptor)} is ready, "
                    f"so {self._who(waker)} wakes {woken}")
        if cause == Cause.TIMER:
            return f"a deadline has passed, so {self._who(waker)} wakes {woken}"
        return f"{self._who(waker)} {'interrupts' if cause == Cause.INTERRUPT else 'wakes'} {woken}"

    def _exit(self, event: Event, zombie: int, *_: int) -> str:
        event.detail = "zombie" if zombie else ""
        remains = ", and stays as a zombie until it is collected" if zombie else ""
        return f"{self._who(event.thread)} ends{remains}"

    def _reap(self, event: Event, _: int, reaper: int, __: int) -> str:
        event.other = reaper
        return f"{self._who(reaper)} collects {self._who(event.thread)}, which is now gone"

    def _timer(self, event: Event, _: int, deadline: int, __: int) -> str:
        event.value = deadline - self._origin
        return (f"{self._who(event.thread)} sets a deadline "
                f"{duration(max(event.value - event.time_ns, 0))} from now")

    def _watch(self, event: Event, _: int, descriptor: int, poll_events: int) -> str:
        self._what(event, Reason.READ, descriptor)
        event.detail = interest(poll_events)
        return f"{self._who(event.thread)} asks epoll to watch fd {descriptor} ({event.detail})"

    def _owner(self, event: Event, reason: int, lock: int, holder: int) -> str:
        self._what(event, reason or Reason.MUTEX, lock)
        event.other = holder
        return f"{self._who(event.thread)} finds {event.object} held by {self._who(holder)}"

    def _object(self, event: Event, reason: int, address: int, site: int) -> str:
        self._what(event, reason, address)
        event.site = self._file.sites[site]
        return f"{self._who(event.thread)} is the first to use {event.object}"

    def _start(self, event: Event, _: int, address: int, __: int) -> str:
        event.text = self._file.sites.starts([address])[address]
        return f"#{event.thread} runs {printable(event.text) or 'code that is in no known file'}"

    def _label(self, event: Event, detail: int, subject: int, _: int) -> str:
        event.detail = Aspect(detail % REPEATED).name.lower()
        if detail % REPEATED == Aspect.DESCRIPTOR:
            event.object = f"fd {subject}"
            event.text = self._objects.descriptor(subject, event.event)
            return f"{event.object} is: {event.text or 'of no known kind'}"
        event.text, event.site = self._objects.name(subject, event.event)
        return "a lock or condition is known " + (f'as "{event.text}"' if event.text
                                                  else "by its first use")

    def _caller(self, event: Event, _: int, inner: int, outer: int) -> str:
        event.text = ", ".join(filter(None, (self._file.sites[inner], self._file.sites[outer])))
        return f"called from {printable(event.text) or 'no known file'}"

    def _access(self, event: Event, address: int, site: int) -> str:
        event.object = printable(self._file.sites.variable(address)) or f"{address:#x}"
        event.site = self._file.sites[site]
        return event.object

    def _load(self, event: Event, size: int, address: int, site: int) -> str:
        value = "" if event.value is None else f" ({value_text(event.value, size)})"
        return f"{self._who(event.thread)} reads {self._access(event, address, site)}{value}"

    def _store(self, event: Event, size: int, address: int, site: int) -> str:
        value = "" if event.value is None else f" = {value_text(event.value, size)}"
        return f"{self._who(event.thread)} writes {self._access(event, address, site)}{value}"

    def _call(self, event: Event, what: int, address: int, site: int) -> str:
        event.site = self._file.sites[site]
        if what not in _SIGNALS:
            return f"{self._who(event.thread)} makes a POSIX call"
        event.detail, verb = _SIGNALS[what]
        return f"{self._who(event.thread)} {verb} {self._what(event, Reason.CONDITION, address)}"

    def _acquire(self, event: Event, reason: int, lock: int, units: int) -> str:
        self._what(event, reason, lock)
        event.detail = _REASONS[reason]
        who = self._who(event.thread)
        if reason == Reason.SEMAPHORE:
            event.value = units
            return f"{who} takes a unit of {event.object}, which leaves {units}"
        return f"{who} now holds {event.object}{_PURPOSES.get(reason, '')}"

    def _release(self, event: Event, reason: int, lock: int, units: int) -> str:
        self._what(event, reason, lock)
        event.detail = _REASONS[reason]
        who = self._who(event.thread)
        if reason == Reason.SEMAPHORE:
            event.value = units
            return f"{who} adds a unit to {event.object}, which makes {units}"
        return f"{who} lets go of {event.object}"

    def _rank(self, event: Event, _: int, rank: int, __: int) -> str:
        event.value = _signed(rank)
        return f"the policy gives {self._who(event.thread)} rank {event.value} in the run queue"

    def _preempt(self, event: Event, why: int, rival: int, site: int) -> str:
        event.detail, event.site = Preemption(why).name.lower(), self._file.sites[site]
        cause = "its slice has ended" if why == Preemption.SLICE else "the schedule says so"
        if why == Preemption.URGENT:
            event.other, cause = rival, f"{self._who(rival)} is more urgent"
        return f"{self._who(event.thread)} is preempted: {cause}"

    def _work(self, event: Event, _: int, length: int, site: int) -> str:
        event.value, event.site = length, self._file.sites[site]
        return f"{self._who(event.thread)} begins {duration(length)} of work"

    def _policy(self, event: Event, *_: int) -> str:
        return f'the policy is "{printable(event.text)}"'

    def _priority(self, event: Event, _: int, priority: int, __: int) -> str:
        event.value = _signed(priority)
        return f"{self._who(event.thread)} has priority {event.value}"

    def _usage(self, event: Event, is_last: int, used: int, _: int) -> str:
        event.value, event.detail = used, "last" if is_last else ""
        has = "ends, having" if is_last else "has"
        return f"the process {has} used {duration(used)} of processor time"

    def _crash(self, event: Event, _: int, signal: int, __: int) -> str:
        event.value = signal
        return f"{self._who(event.thread)} {fatal_deed(signal)}"

    def _livelock(self, event: Event, *_: int) -> str:
        return f"the schedule stops {self._who(event.thread)}: the program would never end"

    def _poll_begin(self, event: Event, epoll: int, timeout: int, _: int) -> str:
        event.detail = "epoll" if epoll else "sleep"
        event.value = None if timeout == FOREVER else timeout
        who = self._who(event.thread)
        if timeout == 0:
            return f"{who} checks {'epoll' if epoll else 'the clock'} without waiting"
        limit = "with no time limit" if timeout == FOREVER else f"for up to {duration(timeout)}"
        return f"{who} {'waits in epoll' if epoll else 'sleeps in the OS'} {limit}"

    def _poll_end(self, event: Event, epoll: int, ready: int, _: int) -> str:
        event.detail, event.value = "epoll" if epoll else "sleep", ready
        if epoll:
            return f"epoll returns with {count(ready, 'descriptor')} ready"
        return f"{self._who(event.thread)} is back from the OS"

    def _resume(self, event: Event, _: int, coroutine: int, __: int) -> str:
        event.other = coroutine
        return f"{self._who(event.thread)} resumes {self._who(coroutine)}"

    def _suspend(self, event: Event, _: int, resumer: int, __: int) -> str:
        event.other = resumer or None
        to = f" to {self._who(resumer)}" if resumer else ""
        return f"{self._who(event.thread)} yields{to}"

    def _copy_out(self, event: Event, _: int, stack: int, size: int) -> str:
        event.object, event.value = self._objects.label("stack", stack), size
        return (f"{self._who(event.thread)} is evicted from shared {event.object}: "
                f"{count(size, 'byte')} copied out")

    def _copy_in(self, event: Event, _: int, stack: int, size: int) -> str:
        event.object, event.value = self._objects.label("stack", stack), size
        return (f"{self._who(event.thread)} moves onto shared {event.object}: "
                f"{count(size, 'byte')} copied in")

    def _shared_stack(self, event: Event, occupant: int, stack: int, size: int) -> str:
        event.object, event.value = self._objects.label("stack", stack), size
        event.detail = "occupant" if occupant else ""
        return f"{self._who(event.thread)} lives on shared {event.object} of {count(size, 'byte')}"

    def _census(self, event: Event, _: int, threads: int, __: int) -> str:
        event.value = threads
        return f"the kernel lists the threads that exist: {threads:,}"

    def _present(self, event: Event, detail: int, awaited: int, site: int) -> str:
        reason, presence = divmod(detail, PRESENCES)
        if presence == Presence.PARKED:
            return f"in the list, {self._park(event, reason, awaited, site)}"
        event.detail = _PRESENCES[presence]
        state = "a zombie" if presence == Presence.ZOMBIE else event.detail
        return f"in the list, {self._who(event.thread)} is {state}"


def stream(file: TraceFile, origin: int) -> Iterator[Event]:
    """All of a file's events. The first comes at once, because it is read a batch at a time."""
    names, objects = {IDLE: "idle"}, Objects(file.sites)
    starts: dict[int, str] = {}

    def learn_new_names(records: Array) -> None:
        # Looking ahead lets a `create` use the name that follows it.
        for index in np.flatnonzero(records["kind"] == Kind.NAME).tolist():
            if (thread := int(records["thread"][index])) not in names:
                names[thread] = text_at(records, index)
        started = records[records["kind"] == Kind.START]
        functions = file.sites.starts(started["a"].tolist())
        for thread, address in started[["thread", "a"]].tolist():
            starts.setdefault(thread, functions[address])

    learnt = file.first  # Objects has seen the events before this one.

    def learn(first: int, size: int, records: Array) -> None:
        nonlocal learnt
        ahead = min(size + RECORDS_PER_TEXT, len(records))
        learn_new_names(records[:ahead])
        if first + ahead > learnt:
            objects.learn(records, first, slice(max(learnt - first, 0), ahead))
            learnt = first + ahead

    overlap = 3 * RECORDS_PER_TEXT
    if file.first:  # The names were overwritten, and come round again in the next census.
        listed = False
        for first, size, records in file.batches(1 << 16, overlap):
            learn(first, size, records)
            if listed and (records["kind"] == Kind.SWITCH).any():
                break
            listed = listed or bool((records["kind"] == Kind.CENSUS).any())

    narrator = Narrator(file, origin, objects,
                        lambda thread: names.get(thread, "") or starts.get(thread, ""))
    for first, size, records in file.batches(4096, overlap):
        learn(first, size, records)
        for event in narrator.events(records, first, slice(0, size)):
            if event.kind == "name":
                names[event.thread] = event.text
            yield event
