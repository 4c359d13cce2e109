"""The page of `weft view`. The analysis is done here; the script only looks things up and draws."""

import base64
import gzip
import json
from collections.abc import Sequence
from importlib.resources import files
from string import Template

from weft import style
from weft.analysis.run import Run
from weft.analysis.selection import Selection, select
from weft.analysis.spans import State
from weft.errors import WeftError
from weft.page.diagnosis import Diagnosis, diagnose
from weft.page.tables import Strings, tables
from weft.text import UNITS, printable
from weft.trace.format import Kind

MOST_EVENTS = 500_000
_CONSTANTS = {"UNITS": list(UNITS.items()), "HATCH_TILES": style.HATCH_TILES}  # For the script.
_SCRIPTS = ("model", "brushes", "timeline", "panel", "diagnosis", "address", "main")


def _shares(sizes: list[int]) -> list[int]:
    """Divides MOST_EVENTS evenly, but gives nobody more than it has."""
    shares, left = list(sizes), MOST_EVENTS
    for done, index in enumerate(sorted(range(len(sizes)), key=sizes.__getitem__)):
        shares[index] = min(sizes[index], max(left // (len(sizes) - done), 1))
        left -= shares[index]
    return shares


def _excerpt(whole: Selection, diagnosis: Diagnosis, events: int) -> Selection:
    """That many events round the gravest finding, or else the last."""
    if events == whole.stop - whole.first:
        return whole
    earliest, latest = whole.process.first + whole.first, whole.process.first + whole.stop - events
    wanted = diagnosis.findings[0].event - events // 2 if diagnosis.findings else latest
    first = min(max(wanted, earliest), latest)
    return select([whole.process], first, first + events - 1, [])[0]


def _read(name: str) -> str:
    return files("weft").joinpath(name).read_text(encoding="utf-8")


def render(run: Run, selections: Sequence[Selection], title: str) -> tuple[str, list[str]]:
    """The page, and notes on what it lacks.

    The trace is packed as base64, so nothing in it can pass for markup.
    """
    selections = [selection for selection in selections if selection.first < selection.stop]
    if not selections:
        raise WeftError("the window holds no event to step through")
    sizes = [selection.stop - selection.first for selection in selections]
    strings, processes, gravity = Strings(), [], []
    for whole, size, share in zip(selections, sizes, _shares(sizes)):
        diagnosis = diagnose(whole)
        processes.append(tables(_excerpt(whole, diagnosis, share), diagnosis, strings))
        gravity.append((bool(diagnosis.findings), size))
    notes = run.notes + [
        f"the findings and waits are of all {sum(sizes):,} events, but the timeline holds "
        f"{MOST_EVENTS:,}: those round the first finding, or else the last. --from and --to "
        "choose others"] * (sum(sizes) > MOST_EVENTS)
    data = {
        "title": printable(title),
        "notes": [printable(note) for note in notes],
        "kinds": {kind.name: kind for kind in Kind},
        "states": {state.name: state for state in State},
        "looks": [vars(look) | {"dark": look.dark} for look in style.LOOKS],
        "lookOf": style.LOOK_OF[:len(State)].tolist(),
        "preemptions": {why.value: {"label": label, "fill": fill}
                        for why, (label, fill) in style.PREEMPTIONS.items()},
        "strings": list(strings.indices),
        "processes": processes,
        "opensOn": gravity.index(max(gravity)),
    }
    packed = gzip.compress(json.dumps(data, separators=(",", ":")).encode(), 3, mtime=0)
    return Template(_read("page/page.html")).substitute(
        style=_read("theme.css") + _read("page/page.css"), data=base64.b64encode(packed).decode(),
        script="\n".join([
            *(f"const {name} = {json.dumps(value)};" for name, value in _CONSTANTS.items()),
            *(_read(f"page/{name}.js") for name in _SCRIPTS)])), notes
