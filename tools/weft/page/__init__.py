"""The page of `weft view`. The analysis is done here; the script only looks things up and draws."""

import base64
import gzip
import json
from collections.abc import Iterable, Sequence
from importlib.resources import files
from string import Template
from typing import Any

import numpy as np

from weft import progress, style
from weft.analysis import causes
from weft.analysis.axis import best_axis
from weft.analysis.narration import Narrator
from weft.analysis.queues import Lineup, entered
from weft.analysis.run import Run
from weft.analysis.selection import Selection
from weft.analysis.spans import State
from weft.errors import WeftError
from weft.text import UNITS, duration, interest, printable
from weft.trace.format import IDLE, Array, Kind, Reason

MOST_EVENTS = 500_000
_LESSON_EVENTS = 5000  # Up to here, the page opens on the axis that shows every run.
_CONSTANTS = {  # Globals of the script.
    "UNITS": list(UNITS.items()), "HATCH_TILES": style.HATCH_TILES, "INK": style.INK,
    "FAINT": style.FAINT, "RULE": style.RULE, "BAND": style.BAND, "OUTLINE": style.OUTLINE,
    "WAKE": style.WAKE, "MARK": style.MARK}


class _Strings:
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


def _events(selection: Selection, strings: _Strings) -> dict[str, Any]:
    process, first, stop = selection.process, selection.first, selection.stop
    narrator = Narrator(process.file, process.origin, process.objects, process.names.__getitem__)
    sentence, site, marks = [0] * (stop - first), [0] * (stop - first), {}
    for part in progress.chunks("describing", stop - first, 1 << 14):
        for event in narrator.events(process.records, process.first,
                                     slice(first + part.start, first + part.stop)):
            index = event.event - process.first - first
            sentence[index], site[index] = strings.add((event.sentence, printable(event.site)))
            if event.kind == "mark":
                marks[index] = printable(event.text)
    records = process.records[first:stop]
    return {
        "time": selection.times(np.arange(first, stop + 1)).tolist(),
        "kind": records["kind"].tolist(),
        "lane": _lanes(selection, records["thread"]),
        "running": _lanes(selection, process.running_at(np.arange(first, stop))),
        "switchNumber": np.where(records["kind"] == Kind.SWITCH, records["b"], 0).tolist(),
        "depth": process.queue_depth[first:stop].tolist(),
        "sentence": sentence, "site": site, "marks": marks,
    }


def _spans(selection: Selection, strings: _Strings) -> dict[str, Any]:
    process, spans, indices = selection.process, selection.spans, selection.span_indices
    wakers, sites = causes.wakers(process, indices), causes.call_sites(process, indices)
    process.look_up_sites(sites[sites != causes.NONE])
    following = causes.neighbour_event(process, indices, 1)
    return {
        "firstOfLane": np.append(spans.thread.searchsorted(selection.threads), len(spans)).tolist(),
        "state": spans.state.tolist(),
        # Positions count from the window's start, so those before it are negative.
        "start": (spans.start - selection.first).tolist(),
        "stop": (spans.stop - selection.first).tolist(),
        "entered": (entered(spans) - selection.first).tolist(),
        "left": (np.where(following == causes.NONE, len(process), following)
                 - selection.first).tolist(),
        "lasted": process.durations(spans).tolist(),
        "waker": [None if at == causes.NONE else at - selection.first for at in wakers.tolist()],
        "activity": strings.add(map(process.activity, spans.state.tolist(), spans.event.tolist())),
        "site": strings.add("" if at == causes.NONE else printable(process.site(at))
                            for at in sites.tolist()),
        "siteIsAhead": (sites > spans.event).view(np.uint8).tolist(),
    }


def _queues(selection: Selection, strings: _Strings) -> dict[str, Any]:
    """Each list beside the timeline, with every span that is ever on it, in the list's order."""
    lineup = Lineup(selection.spans, selection.process.waits, selection.process.ranks)
    asleep = lineup.sleepers[selection.spans.state[lineup.sleepers] == Reason.SLEEP]
    others = lineup.waiting[~np.isin(lineup.waiting, np.append(asleep, lineup.watchers))]
    watches = zip(lineup.poll_events.tolist(), lineup.descriptors.tolist())
    return {
        "runQueue": {"span": lineup.run_queue.tolist()},
        "sleepers": {"span": lineup.sleepers.tolist(), "deadline": lineup.deadlines.tolist()},
        "descriptors": {"span": lineup.watchers.tolist(),
                        "watch": strings.add(f"{interest(bits)} fd {fd}" for bits, fd in watches)},
        "waiters": {"span": others.tolist()},
        "zombies": {"span": lineup.zombies.tolist()},
    }


def _process(selection: Selection, strings: _Strings) -> dict[str, Any]:
    process = selection.process
    return {
        "number": process.number,
        "firstEvent": process.first + selection.first,
        "traceEnd": len(process) - selection.first,
        "completeFrom": process.complete_from - selection.first,
        "virtualClock": process.file.virtual_clock,
        "axis": best_axis([selection], selection.stop - selection.first <= _LESSON_EVENTS),
        "labels": [process.label(thread) for thread in selection.threads.tolist()],
        "hasIdle": bool(selection.threads[0] == IDLE),
        "events": _events(selection, strings),
        "spans": _spans(selection, strings),
        "queues": _queues(selection, strings),
    }


def _check_size(selections: Sequence[Selection]) -> None:
    events = sum(selection.stop - selection.first for selection in selections)
    if not events:
        raise WeftError("the window holds no event to step through")
    if events > MOST_EVENTS:
        start = min(selection.start_time for selection in selections)
        share = MOST_EVENTS * 9 // 10 // len(selections)  # Leaves room for rounding.
        stop = min(s.process.time[s.first + share] for s in selections if s.stop - s.first > share)
        first = selections[0].process.first + selections[0].first
        window = (f"--from {first} --to {first + MOST_EVENTS - 1}" if len(selections) == 1 else
                  f"--from {duration(start, 9).replace(' ', '')} "
                  f"--to {duration(stop, 9).replace(' ', '')}")
        raise WeftError(f"the page holds up to {MOST_EVENTS:,} events, and this is {events:,}; "
                        f"choose a window, such as {window}")


def render(run: Run, selections: Sequence[Selection], title: str) -> str:
    """The whole page. The trace is packed as base64, so nothing in it can pass for markup."""
    _check_size(selections)
    strings = _Strings()
    processes = [_process(selection, strings) for selection in selections
                 if selection.first < selection.stop]
    data = {
        "title": printable(title),
        "notes": [printable(note) for note in run.notes],
        "kinds": {kind.name: kind for kind in Kind},
        "states": {state.name: state for state in State},
        "looks": [vars(look) for look in style.LOOKS],
        "lookOf": style.LOOK_OF[:len(State)].tolist(),
        "strings": list(strings.indices),
        "processes": processes,
    }
    packed = gzip.compress(json.dumps(data, separators=(",", ":")).encode(), 3, mtime=0)

    def read(name: str) -> str:
        return files(__name__).joinpath(name).read_text(encoding="utf-8")

    return Template(read("page.html")).substitute(
        style=read("page.css"), data=base64.b64encode(packed).decode(),
        script="\n".join([
            *(f"const {name} = {json.dumps(value)};" for name, value in _CONSTANTS.items()),
            *map(read, ("model.js", "timeline.js", "panel.js", "main.js"))]))
