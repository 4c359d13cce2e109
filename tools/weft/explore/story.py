"""Tells the trace of a failing schedule as a story: who did what, at which line."""

import numpy as np

from weft.analysis.accesses import Access, accesses_at, shared_positions
from weft.analysis.holds import failed_tries
from weft.analysis.process import Process
from weft.table import aligned
from weft.text import count, printable, shorten
from weft.trace.format import IDLE, Array, Cause, Kind, Preemption, Reason, one_of

WHOLE = 120  # A story with more events than this is told only round its preemptions and its end.
NEAR = 6
TAKES = {Reason.MUTEX: "locks", Reason.READ_LOCK: "read-locks", Reason.WRITE_LOCK: "write-locks"}


def lost_update(process: Process) -> int | None:
    """The position of the first store that is based on a load, and wipes out a store between."""
    loaded: dict[int, tuple[int, bool]] = {}  # By thread: the address, and whether it is stale.
    positions = shared_positions(process)
    accesses = process.records[positions][["thread", "kind", "a"]].tolist()
    for at, (thread, kind, address) in zip(positions, accesses):
        if kind == Kind.LOAD:
            loaded[thread] = address, False
        elif loaded.pop(thread, None) == (address, True):
            return int(at)
        else:
            loaded.update({each: (address, True) for each in loaded if loaded[each][0] == address})
    return None


def events_of(process: Process, end: int) -> Array:
    """The positions of all that is worth telling, up to `end`."""
    records, kind = process.records, process.kind
    told = one_of(kind, Kind.CREATE, Kind.PARK, Kind.EXIT, Kind.ACQUIRE, Kind.RELEASE, Kind.PREEMPT,
                  Kind.MARK)
    told |= (kind == Kind.CALL) & (records["detail"] != 0)
    if not (kind == Kind.LOAD).any():  # With nothing finer, the switches are the story.
        told |= (kind == Kind.WAKE) | ((kind == Kind.SWITCH) & (records["a"] != IDLE))
    slices = (kind == Kind.PREEMPT) & (records["detail"] == Preemption.SLICE)
    told[slices] = slices.sum() <= NEAR  # More are only the beat of a spin.
    told[shared_positions(process)] = told[failed_tries(records)] = True
    # A thread that crashes may be the only one yet to have touched what it crashes on.
    last_switch = max(process.where(Kind.SWITCH), default=0)
    loads = (last_switch + np.flatnonzero(kind[last_switch:] == Kind.LOAD)[-2:]).tolist()
    for at in loads:
        is_stream = process.file.sites.variable(int(records["a"][at])) in ("stdout", "stderr")
        told[at] |= process.site(at) == process.site(loads[-1]) and not is_stream
    return np.flatnonzero(told[:end + 1])


def abridged(process: Process, events: Array) -> Array:
    """Which of `events` to keep."""
    kept = np.full(len(events), len(events) <= WHOLE)
    threads = process.records["thread"][events]
    preemptions = np.flatnonzero((process.kind[events] == Kind.PREEMPT)
                                 & (process.records["detail"][events] == Preemption.SCHEDULE))
    for index in preemptions[-8:]:
        kept[max(index - NEAR, 0):index + NEAR + 1] = True
        resumed = index + 1 + np.argmax(np.append(threads[index + 1:] == threads[index], True))
        kept[max(resumed - 3, 0):resumed + 3] = True
    kept[-5 * NEAR:] = True
    kept[:0 if len(preemptions) else 5 * NEAR] = True
    return kept


def object_name(process: Process, reason: int, value: int, at: int) -> str:
    """Without the line that first used it, since each line of the story has its own."""
    return process.objects.awaited(reason, value, process.first + at).partition(" at ")[0]


def legend(process: Process, accesses: list[Access]) -> list[str]:
    """For memory that has no name, a line of the source that uses it: a store, if there is one."""
    unnamed = [each for each in accesses if each.name.startswith("memory ")]
    shown = {each.name: each for each in unnamed}
    shown.update({each.name: each for each in reversed(unnamed) if each.is_store})
    codes = {name: process.file.sites.code(int(process.records["b"][each.position]))
             for name, each in shown.items()}
    return [f"  where {name} is {'written' if shown[name].is_store else 'read'} by "
            f"`{shorten(printable(code), 70)}`" for name, code in codes.items() if code]


def signal(process: Process, at: int, condition: int) -> str:
    """A signal or a broadcast, and whom it wakes."""
    woken = []
    after = at + 1
    while after < len(process) and process.kind[after] in (Kind.OBJECT, Kind.LABEL, Kind.WAKE):
        if process.kind[after] == Kind.WAKE:
            woken.append(process.label(process.records["thread"][after]))
        after += 1
    name = object_name(process, Reason.CONDITION, condition, after - 1)
    verb = "signals" if process.records["detail"][at] == 1 else "broadcasts on"
    return f"{verb} {name} (and wakes {', '.join(woken) or 'nobody'})"


def site_of(process: Process, at: int, calls: Array) -> str:
    """Taking, trying or releasing a lock has no site, but the thread's last POSIX call has."""
    if process.kind[at] in (Kind.ACQUIRE, Kind.RELEASE, Kind.OWNER):
        earlier = calls[calls < at]
        own = earlier[process.records["thread"][earlier] == process.records["thread"][at]]
        return process.site(own[-1]) if len(own) else ""
    return process.site(at)


def deed(process: Process, at: int, access: Access | None) -> tuple[int, str]:
    """Who acts in the event at this position, and what they do."""
    _, thread, kind, detail, _, a, b = process.records[at].tolist()
    if access:
        if access.is_store:
            return thread, f"writes {access.name}" + f" = {access.value}" * bool(access.value)
        return thread, f"reads {access.name}" + f" ({access.value})" * bool(access.value)
    if kind == Kind.PARK:
        if detail in (Reason.SLEEP, Reason.NAP):
            return thread, "sleeps"
        if detail == Reason.JOIN:
            return thread, f"waits for {process.label(a)} to end"
        awaited = object_name(process, detail, a, at)
        return thread, f"waits for {awaited}" if awaited else "waits"
    if kind in (Kind.ACQUIRE, Kind.RELEASE):
        lock = object_name(process, detail, a, at)
        if detail == Reason.SEMAPHORE:
            return thread, f"{'takes' if kind == Kind.ACQUIRE else 'posts'} {lock}, now {b}"
        return thread, f"{TAKES[detail] if kind == Kind.ACQUIRE else 'unlocks'} {lock}"
    if kind == Kind.OWNER:
        lock = object_name(process, Reason.MUTEX, a, at)
        return thread, f"tries {lock}, which {process.label(b)} holds"
    if kind == Kind.WAKE:
        return (thread, "is woken by the clock") if detail == Cause.TIMER else \
            (a, f"wakes {process.label(thread)}")
    if kind == Kind.CALL:
        return thread, signal(process, at, a)
    if kind == Kind.CREATE:
        return a, f"creates {process.label(thread)}"
    if kind == Kind.PREEMPT:
        return thread, "is PREEMPTED" if detail == Preemption.SCHEDULE else "has had its slice"
    if kind == Kind.SWITCH:
        return a, "runs"
    return thread, f'marks "{printable(process.text(at))}"' if kind == Kind.MARK else "ends"


def tell(process: Process, end: int | None = None) -> str:
    """A line for each event, as far as position `end`."""
    events = events_of(process, len(process) if end is None else end)
    kept = np.flatnonzero(abridged(process, events))
    positions = events[kept]
    calls = process.where(Kind.CALL)
    process.look_up_sites(np.append(positions, calls))
    accesses = {each.position: each for each in accesses_at(
        process, positions[one_of(process.kind[positions], Kind.LOAD, Kind.STORE)])}
    rows, last_actor = [], None
    told: list[tuple[int, str]] = []
    for at, skipped in zip(positions.tolist(), np.diff(kept, prepend=-1) - 1):
        if skipped:
            rows.append(["", f"({count(skipped, 'more event')})"])
            last_actor = None
        actor, text = deed(process, at, accesses.get(at))
        site = site_of(process, at, calls)
        text += f" at {site}" * bool(site)
        if (actor == last_actor and text.startswith("reads") and (actor, text) in told[-2:]
                or text.startswith("tries") and (actor, text) in told[-NEAR:]):
            continue  # A spin, or the inside of a library's container.
        told.append((actor, text))
        rows.append([process.label(actor) * (actor != last_actor), text])
        last_actor = actor
    return "\n".join([aligned(rows, "  "), *legend(process, list(accesses.values()))])
