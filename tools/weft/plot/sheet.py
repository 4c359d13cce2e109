"""A whole figure: title, remarks, the pictures of each process, and the legend.

The layout is worked out in inches. Matplotlib's automatic layout would draw everything twice.
"""

import os
import textwrap
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import matplotlib
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.text import Text

from weft import style
from weft.analysis.groups import rows_for
from weft.analysis.selection import Selection
from weft.analysis.stats import Measure, elapsed
from weft.errors import WeftError
from weft.plot import pictures
from weft.plot.canvas import fit_label, text_inches
from weft.plot.fonts import family_with, literal
from weft.plot.lanes import MOST_LANES, fits
from weft.text import count, duration, printable, shorten
from weft.trace.format import Kind

KINDS = {
    "timeline": "Who runs, and who waits",
    "latency": "From wake to run",
    "states": "Where each thread's time went",
    "stacks": "Shared stacks",
    "processes": "Processes side by side",
}
MOST_PROCESSES = 8  # With pictures of their own; more get a row each.
_WIDTH, _MARGIN, _LINE = 13.0, 0.35, 0.2
_LEGEND_COLUMNS = 6
_SAVING: dict[str, dict[str, object]] = {
    "svg": {"backend": "module://weft.plot.svg"}, "pdf": {"metadata": {"CreationDate": None}}}


@dataclass(frozen=True)
class _Panel:
    draw: Callable[[Axes], list[str]]
    inches: float
    heading: str = ""
    has_ticks: bool = True  # False if the panel below carries them.


def _panels(selection: Selection, kind: str, axis: Measure, everyone: Sequence[Selection],
            labels: list[str]) -> list[_Panel]:
    """The panels of one process, whose rows have these labels."""
    several = len(everyone) > 1
    heading = f"process {selection.process.number}: {_summary([selection])}" if several else ""
    beside = everyone if several and axis == "time" else ()
    lines = max(label.count("\n") + 1 for label in labels)
    share = (2.4 if several else 4.4) / len(labels)
    rows = len(labels) * min(max(share, 0.24 * lines), 0.6 if several else 0.85)
    if kind == "latency":
        return [_Panel(partial(pictures.latency, selection=selection, axis=axis),
                       2.4 if several else 4.2, heading)]
    if kind == "states":
        return [_Panel(partial(pictures.states, selection=selection, axis=axis), rows, heading)]
    if kind == "stacks":
        stacks = len(set(selection.process.records["a"][selection.where(Kind.COPY_IN)[:9999]]))
        main, below = pictures.stacks, pictures.stack_copies
        heights = [max(1.0, 0.3 * min(stacks, MOST_LANES)), 2.0]
    else:
        main, below = pictures.timeline, pictures.queue_depth
        heights = [rows + 0.3] + [0.6] * selection.process.has_scheduler
    return [_Panel(partial(draw, selection=selection, axis=axis, beside=beside), inches,
                   heading if draw is main else "", draw is below or len(heights) == 1)
            for draw, inches in zip((main, below), heights)]


def _summary(selections: Sequence[Selection]) -> str:
    threads = sum(selection.thread_count for selection in selections)
    lasted = elapsed(selections)
    clock = " of virtual time" if selections[0].process.file.virtual_clock else ""
    switches = sum(selection.count(Kind.SWITCH) for selection in selections)
    return (f"{count(threads, 'thread')}, {count(switches, 'switch')}"
            + f" in {duration(lasted)}{clock}" * bool(lasted))


def _x_label(kind: str, axis: Measure, selections: Sequence[Selection]) -> str:
    if kind == "latency":
        return "wait in the run queue, from the wake to the switch"
    if kind == "states":
        return "share of the thread's life"
    if axis == "time":
        return axis
    timed = kind != "processes" and selections[-1].stop_time > selections[-1].start_time
    return "event number" + " and its time (events are evenly spaced; time is not)" * timed


def _legend(sheet: Figure, bottom: float) -> None:
    handles = {}
    for ax in sheet.axes:
        for handle, label in zip(*ax.get_legend_handles_labels()):
            if isinstance(handle, PolyCollection):  # Its own legend entry would lose the hatching.
                handle = Patch(facecolor=handle.get_facecolor()[0], hatch=handle.get_hatch(),
                               edgecolor=style.OUTLINE, linewidth=0.4)
            handles[label] = handle
    order = {look.label: index for index, look in enumerate(style.LOOKS)} | {"switched out": 1}
    labels = sorted(handles, key=lambda label: order.get(label, len(order)))
    if labels:
        one_row = sum(text_inches(label, 10) + 0.55 for label in labels) < _WIDTH
        sheet.legend([handles[label] for label in labels], labels, loc="upper center",
                     frameon=False, bbox_to_anchor=(0.5, bottom), fontsize=10, columnspacing=1.4,
                     handletextpad=0.5, ncol=len(labels) if one_row else _LEGEND_COLUMNS)


def figure(selections: Sequence[Selection], kind: str = "timeline", axis: Measure | None = None,
           title: str | None = None, notes: Sequence[str] = ()) -> Figure:
    """What `weft plot` draws. `kind` is one of KINDS, and `notes` go below the legend."""
    if kind not in KINDS:
        raise WeftError(f"no kind of plot is called '{kind}'; there are {', '.join(KINDS)}")
    remarks = []
    # A server's watchdog only forks. Its panels would be blank.
    blank = [s for s in selections if not s.count(Kind.SWITCH) and len(s.process.threads) == 1]
    if kind != "processes" and 0 < len(blank) < len(selections):
        selections = [s for s in selections if all(s is not other for other in blank)]
        numbers = ", ".join(str(selection.process.number) for selection in blank)
        remarks.append(f"Not drawn, having only one thread: process {numbers}.")
    if len(selections) > MOST_PROCESSES and kind != "processes":
        if kind != "timeline":
            raise WeftError(f"this run has {len(selections)} processes; choose at most "
                            f"{MOST_PROCESSES} with --processes")
        kind = "processes"
        remarks.append("Aggregated by process; choose --processes to see threads.")
    measure = axis or pictures.choose_axis(selections, kind)
    if kind == "processes":
        labels = ["process 10, 100% busy"]
        panels = [_Panel(partial(pictures.processes, selections=selections, axis=measure),
                         min(len(selections) * max(0.6, min(1.3, 5 / len(selections))), 200))]
    else:
        labels, panels = ["run queue 00"], []
        for selection in selections:
            rows = rows_for(selection, MOST_LANES).labels
            panels += _panels(selection, kind, measure, selections, rows)
            labels += rows if kind in ("timeline", "states") else []

    left = _MARGIN + 0.1 + max(text_inches(fit_label(label), 12) for label in labels)
    aggregated = kind != "timeline" or not all(map(fits, selections))
    below_ticks = 0.5 if measure == "events" else 0.35
    tops, depth = [], 1.0
    for panel in panels:
        tops.append(depth + 0.35 * bool(panel.heading))
        depth = tops[-1] + panel.inches + (below_ticks if panel.has_ticks else 0.15)
    footnotes = [line for note in notes for line in textwrap.wrap(printable(note), 160)]
    legend_inches = 0.0 if kind == "latency" else 0.7 if kind in ("timeline", "states") else 0.4
    remark_lines = len(remarks) + (len(selections) + 1 if aggregated else 0)
    height = depth + 0.35 + legend_inches + _LINE * (len(footnotes) + remark_lines + 1)

    sheet = Figure((_WIDTH, height), facecolor="white")
    for panel, top in zip(panels, tops):
        ax = sheet.add_axes((left / _WIDTH, 1 - (top + panel.inches) / height,
                             (_WIDTH - left - _MARGIN) / _WIDTH, panel.inches / height))
        remarks += panel.draw(ax)
        if panel.heading:
            ax.set_title(panel.heading, loc="left", fontsize=12, color=style.INK, y=1)
        if not panel.has_ticks:
            ax.set_xticks([])
            ax.spines["bottom"].set_visible(False)
    sheet.axes[-1].set_xlabel(_x_label(kind, measure, selections), color=style.FAINT, fontsize=10)
    _legend(sheet, 1 - (depth + 0.25) / height)

    def write(text: str, down: float, points: float, **how: object) -> None:
        sheet.text(_MARGIN / _WIDTH, 1 - down / height, text, fontsize=points, va="top",
                   **literal(text), **how)

    write(shorten(printable(KINDS[kind] if title is None else title), 90), 0.22, 17,
          color=style.INK, fontweight="bold")
    write(_summary(selections), 0.6, 11, color=style.FAINT)
    lines = [line for remark in dict.fromkeys(remarks) for line in textwrap.wrap(remark, 160)]
    write("\n".join(lines + footnotes), depth + 0.35 + legend_inches, 9.5, color=style.FAINT,
          linespacing=1.4)
    return sheet


def save(sheet: Figure, path: str | os.PathLike[str], file_format: str | None = None) -> list[str]:
    """Write a figure; the same one always gives the same bytes. Returns notes on what it lacks."""
    file_format = file_format or os.path.splitext(path)[1][1:].lower()
    settings = {"pdf.fonttype": 42, "hatch.linewidth": 0.5}  # Type 42 text can be copied.
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        sheet.savefig(path, format=file_format, dpi=140, **_SAVING.get(file_format, {}))
    characters = set("".join(text.get_text() for text in sheet.findobj(Text)))
    missing = "".join(sorted(c for c in characters if not family_with(c)))
    if missing and file_format != "svg":  # An SVG holds text, which its viewer draws.
        return [f"no installed font has '{shorten(missing, 20)}', so boxes stand in; "
                "for Chinese, install fonts-wqy-microhei"]
    return []
