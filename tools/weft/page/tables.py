"""One process as the parallel arrays in which the page's script looks things up.

Events are counted from the window's start, so those before it are negative.
"""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import numpy as np

from weft import progress
from weft.analysis import captions, causes
from weft.analysis.axis import best_axis
from weft.analysis.holds import LOCKS
from weft.analysis.narration import Narrator
from weft.analysis.nesting import nested_holds
from weft.analysis.overdue import overdue
from weft.analysis.queues import Lineup, entered
from weft.analysis.selection import Selection
from weft.page.diagnosis import Diagnosis
from weft.text import interest, printable
from weft.trace.format import IDLE, Array, Kind, Reason, one_of

_MOST_ACCESSES = 50_000


class Strings:
    """Each distinct text is sent once, and referred to by its index. 0 is the empty text."""

    def __init__(self) -> None:
        self.indices = {"": 0}

    def add(self, texts: Iterable[str]) -> list[int]:
        """The indices of `texts`."""
        return [self.indices.setdefault(text, len(self.indices)) for text in texts]


def _lanes(selection: Selection, threads: Array) -> list[int]:
    """The lane of each thread, or -1."""
    lane = selection.threads.searchsorted(threads).clip(max=len(selection.threads) - 1)
    lanes: list[int] = np.where(selection.threads[lane] == threads, lane, -1).tolist()
    return lanes


def _events(selection: Selection, strings: Strings) -> dict[str, Any]:
    process, first, stop = selection.process, selection.first, selection.stop
    narrator = Narrator(process.file, process.origin, process.objects, process.names.__getitem__)
    sentence, site, marks = [0] * (stop - first), [0] * (stop - first), {}
    for part in progress.chunks("describing", stop - first, 1 << 14):
        for event in narrator.events(process.records, process.first,
                                     slice(first + part.start, first + part.stop)):
            if event.kind == "usage":  # Nothing happened; the kernel only read a clock.
                continue
            index = event.event - process.first - first
            sentence[index], site[index] = strings.add((event.sentence, printable(event.site)))
            if event.kind == "mark":
                marks[index] = printable(event.text)
    for access in captions.contested_accesses(selection, _MOST_ACCESSES)[0]:
        marks[access.position - first] = captions.of_access(access)
    records, preemptions = process.records[first:stop], selection.where(Kind.PREEMPT)
    return {
        "time": selection.times(np.arange(first, stop + 1)).tolist(),
        "kind": records["kind"].tolist(),
        "lane": _lanes(selection, records["thread"]),
        "running": _lanes(selection, process.running_at(np.arange(first, stop))),
        "switchNumber": np.where(records["kind"] == Kind.SWITCH, records["b"], 0).tolist(),
        "depth": process.queue_depth[first:stop].tolist(),
        "sentence": sentence, "site": site, "marks": marks,
        "preemptions": dict(zip((preemptions - first).tolist(),
                                process.records["detail"][preemptions].tolist())),
    }


def _lasted(selection: Selection, start: Array, stop: Array, silence: int) -> list[int]:
    time = selection.process.time
    lengths: list[int] = (time[stop] - time[start] + silence * (stop == len(time) - 1)).tolist()
    return lengths


def _spans(selection: Selection, strings: Strings, silence: int) -> dict[str, Any]:
    process, spans, indices = selection.process, selection.spans, selection.span_indices
    wakers, sites = causes.wakers(process, indices), causes.call_sites(process, indices)
    process.look_up_sites(sites[sites != causes.NONE])
    following = causes.neighbour_event(process, indices, 1)
    late, lateness = overdue(selection, silence)
    return {
        "firstOfLane": np.append(spans.thread.searchsorted(selection.threads), len(spans)).tolist(),
        "state": spans.state.tolist(),
        "start": (spans.start - selection.first).tolist(),
        "stop": (spans.stop - selection.first).tolist(),
        "entered": (entered(spans) - selection.first).tolist(),
        "left": (np.where(following == causes.NONE, len(process), following)
                 - selection.first).tolist(),
        "lasted": _lasted(selection, spans.start, spans.stop, silence),
        "overdue": dict(zip(late.tolist(), lateness.tolist())),
        "waker": [None if at == causes.NONE else at - selection.first for at in wakers.tolist()],
        "activity": strings.add(map(process.activity, spans.state.tolist(), spans.event.tolist())),
        "site": strings.add("" if at == causes.NONE else printable(process.site(at))
                            for at in sites.tolist()),
        "siteIsAhead": (sites > spans.event).view(np.uint8).tolist(),
    }


def _queues(selection: Selection, strings: Strings) -> dict[str, Any]:
    """Each list beside the timeline, with every span that is ever on it, in the list's order."""
    lineup = Lineup(selection.spans, selection.process.waits, selection.process.ranks)
    asleep = lineup.sleepers[selection.spans.state[lineup.sleepers] == Reason.SLEEP]
    others = lineup.waiting[~np.isin(lineup.waiting, np.append(asleep, lineup.watchers))]
    process, events = selection.process, selection.spans.event[lineup.watchers].tolist()

    def watch(event: int, bits: int, descriptor: int) -> str:
        number = process.first + event
        verb = ("accept" if process.objects.is_listener(descriptor, number) else
                "connect" if process.objects.is_connect(descriptor, number) else interest(bits))
        return f"{verb} {process.objects.awaited(Reason.READ, descriptor, number)}"

    watches = map(watch, events, lineup.poll_events.tolist(), lineup.descriptors.tolist())
    return {
        "runQueue": {"span": lineup.run_queue.tolist()},
        "sleepers": {"span": lineup.sleepers.tolist(), "deadline": lineup.deadlines.tolist()},
        "descriptors": {"span": lineup.watchers.tolist(), "watch": strings.add(watches)},
        "waiters": {"span": others.tolist()},
        "zombies": {"span": lineup.zombies.tolist()},
    }


def _holds(selection: Selection, strings: Strings, silence: int) -> tuple[Any, list[int]]:
    """The holds, and for each span the lock that it waits for. Locks are numbered from 1."""
    process, nested, spans = selection.process, nested_holds(selection), selection.spans
    holds, locks = nested.holds, np.unique(np.append(nested.holds.lock, np.uint64(0)))
    awaited = process.records["a"][spans.event]
    for_lock = one_of(spans.state, *LOCKS, Reason.SEMAPHORE) & np.isin(awaited, locks)
    return {
        "lane": _lanes(selection, holds.thread),
        "lock": locks.searchsorted(holds.lock).tolist(),
        "start": (holds.start - selection.first).tolist(),
        "stop": (holds.stop - selection.first).tolist(),
        "since": process.time[holds.start].tolist(),
        "lasted": _lasted(selection, holds.start, holds.stop, silence),
        "level": nested.level.tolist(),
        "what": strings.add(nested.what),
    }, np.where(for_lock, locks.searchsorted(awaited), 0).tolist()


def _beginning(selection: Selection) -> int:
    """The first event after the census that a trace begins with."""
    kind = selection.process.kind[selection.first:selection.stop]
    return int(one_of(kind, Kind.CREATE, Kind.SWITCH, Kind.PARK, Kind.WAKE, Kind.MARK).argmax())


def tables(selection: Selection, diagnosis: Diagnosis, strings: Strings) -> dict[str, Any]:
    """`diagnosis` may be of a wider window than `selection`."""
    process = selection.process
    holds, awaited_locks = _holds(selection, strings, diagnosis.silence)
    reaches_end = diagnosis.end < process.first + selection.stop
    return {
        "number": process.number,
        "child": process.file.child,
        "firstEvent": process.first + selection.first,
        "traceEvents": [process.first, process.first + len(process) - 1],
        "traceEnd": len(process) - selection.first,
        "beginning": _beginning(selection),
        "reachesEnd": reaches_end,
        "hasTail": reaches_end and diagnosis.how in ("deadlock", "killed", "live"),
        "completeFrom": process.complete_from - selection.first,
        "virtualClock": process.file.virtual_clock,
        "axis": best_axis([selection]),
        "policies": [(at - selection.first, printable(name)) for at, name in selection.policies],
        "threads": selection.threads.tolist(),
        "labels": [process.label(thread) for thread in selection.threads.tolist()],
        "hasIdle": bool(selection.threads[0] == IDLE),
        "events": _events(selection, strings),
        "spans": _spans(selection, strings, diagnosis.silence) | {"lock": awaited_locks},
        "queues": _queues(selection, strings),
        "holds": holds,
        "diagnosis": asdict(diagnosis),
    }
