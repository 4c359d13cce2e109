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
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.text import Text

from weft import style
from weft.analysis.axis import MOST_LANES, fits
from weft.analysis.selection import Selection
from weft.analysis.stats import Measure, elapsed
from weft.errors import WeftError
from weft.plot import pictures
from weft.plot.canvas import fit_label
from weft.plot.fonts import family_with, literal, text_inches
from weft.plot.slide import SLIDE_INCHES, Slide, rows_on, type_size, zoom_of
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
_WIDTH, _MARGIN, _LINE, _LEGEND_LINE = 13.0, 0.35, 0.18, 0.21
_SAVING: dict[str, dict[str, object]] = {
    "svg": {"backend": "module://weft.plot.svg"}, "pdf": {"metadata": {"CreationDate": None}}}


@dataclass(frozen=True)
class _Panel:
    draw: Callable[[Axes], list[str]]
    inches: float
    least: float  # The height below which its labels would run into each other, on paper.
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
    least = len(labels) * 0.155 * lines
    if kind == "latency":
        return [_Panel(partial(pictures.latency, selection=selection, axis=axis),
                       2.4 if several else 4.2, 1, heading)]
    if kind == "states":
        return [_Panel(partial(pictures.states, selection=selection, axis=axis), rows, least,
                       heading)]
    if kind == "stacks":
        stacks = len(set(selection.process.records["a"][selection.where(Kind.COPY_IN)[:9999]]))
        main, below = pictures.stacks, pictures.stack_copies
        heights = [(max(1.0, 0.3 * min(stacks, MOST_LANES)), 0.6), (2.0, 0.7)]
    else:
        main, below = pictures.timeline, pictures.queue_depth
        heights = [(rows + 0.3, least + 0.3)] + [(0.6, 0.3)] * selection.process.has_scheduler
    return [_Panel(partial(draw, selection=selection, axis=axis, beside=beside), *inches,
                   heading if draw is main else "", draw is below or len(heights) == 1)
            for draw, inches in zip((main, below), heights)]


def _summary(selections: Sequence[Selection]) -> str:
    threads = sum(selection.thread_count for selection in selections)
    lasted = elapsed(selections)
    clock = " of virtual time" if selections[0].process.file.virtual_clock else ""
    switches = sum(selection.count(Kind.SWITCH) for selection in selections)
    preempted = sum(selection.count(Kind.PREEMPT) for selection in selections)
    policies = dict.fromkeys(shorten(printable(s.policy), 24) for s in selections if s.policy)
    return (f"Policy {', '.join(policies)}: " * bool(policies)
            + f"{count(threads, 'thread')}, {count(switches, 'switch')}"
            + f", {count(preempted, 'preemption')}" * bool(preempted)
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


def _legend_rows(sheet: Figure) -> list[dict[str, Artist]]:
    """What the pictures have drawn, in rows that fit the figure."""
    handles = {}
    for ax in sheet.axes:
        for handle, label in zip(*ax.get_legend_handles_labels()):
            if isinstance(handle, PolyCollection):  # Its own legend entry would lose the hatching.
                handle = Patch(facecolor=handle.get_facecolor()[0], hatch=handle.get_hatch(),
                               edgecolor=style.OUTLINE, linewidth=0.4)
            handles[label] = handle
    order = {look.label: index for index, look in enumerate(style.LOOKS)} | {"switched out": 1}
    labels = sorted(handles, key=lambda label: order.get(label, len(order)))
    points = type_size(sheet, 10)

    def wrap(width: float) -> list[dict[str, Artist]]:
        rows: list[dict[str, Artist]] = []
        room = 0.0
        for label in labels:
            inches = text_inches(label, points) + 3.1 * points / 72
            if inches > room:
                rows.append({})
                room = width
            rows[-1][label], room = handles[label], room - inches
        return rows

    # The fewest rows, and of those the narrowest, so that no entry is left alone on the last.
    return min((wrap((sheet.get_figwidth() - _MARGIN) * tenths / 10) for tenths in range(5, 11)),
               key=len)


def legend(sheet: Figure, top: float) -> None:
    """The legend of all the figure's axes, from `top` down; that is a share of its height."""
    for index, row in enumerate(_legend_rows(sheet)):
        down = index * _LEGEND_LINE * zoom_of(sheet) / sheet.get_figheight()
        sheet.legend(row.values(), row, loc="upper center", bbox_to_anchor=(0.5, top - down),
                     ncol=len(row), fontsize=type_size(sheet, 10), frameon=False, borderpad=0,
                     borderaxespad=0, handlelength=1.6, handletextpad=0.4, columnspacing=1.1)


def _worth_drawing(selections: Sequence[Selection],
                   kind: str) -> tuple[Sequence[Selection], str, list[str]]:
    """The processes to draw, the kind of picture that they allow, and remarks on both."""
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
    return selections, kind, remarks


class _Layout:
    """Puts panels on a sheet. Distances are inches from its top."""

    def __init__(self, sheet: Figure, panels: list[_Panel], labels: list[str],
                 tick_lines: int) -> None:
        self.sheet, self.panels, self.zoom = sheet, panels, zoom_of(sheet)
        self.left = _MARGIN + 0.1 + max(text_inches(fit_label(label), type_size(sheet, 12))
                                        for label in labels)
        self._ticks = (0.15 + 0.16 * tick_lines) * self.zoom
        self._boxes: list[tuple[float, float]] = []  # The top and the height of each panel.

    def arrange(self, stretch: float) -> float:
        """Give each panel `stretch` times its height. Returns where the last axis label ends."""
        self._boxes, depth = [], 0.7 + 0.3 * self.zoom
        for panel in self.panels:
            top = depth + 0.35 * self.zoom * bool(panel.heading)
            self._boxes.append((top, max(panel.inches * stretch, panel.least * self.zoom)))
            depth = top + self._boxes[-1][1] + (self._ticks if panel.has_ticks else 0.15)
        return depth + 0.22 * self.zoom

    def arrange_within(self, inches: float) -> float:
        """As `arrange`, with the greatest stretch that ends within `inches`, if any does."""
        stretches = (percent / 100 for percent in range(250, 0, -1))
        return self.arrange(next((s for s in stretches if self.arrange(s) <= inches), 0))

    def place(self, height: float) -> None:
        """Make the sheet this high, and leave the panels where they are."""
        self.sheet.set_figheight(height)
        width = self.sheet.get_figwidth()
        for ax, (top, inches) in zip(self.sheet.axes, self._boxes):
            ax.set_position((self.left / width, 1 - (top + inches) / height,
                             (width - self.left - _MARGIN * self.zoom) / width, inches / height))

    def draw(self, height: float) -> list[str]:
        """Draw the panels afresh. Returns their remarks."""
        self.sheet.clear()
        axes = [self.sheet.add_axes((0, 0, 1, 1)) for _ in self.panels]
        self.place(height)
        remarks = []
        for panel, ax in zip(self.panels, axes):
            remarks += panel.draw(ax)
            if panel.heading:
                ax.set_title(panel.heading, loc="left", fontsize=type_size(self.sheet, 12),
                             color=style.INK, y=1, **literal(panel.heading))
            if not panel.has_ticks:
                ax.set_xticks([])
                ax.spines["bottom"].set_visible(False)
        return remarks

    def foot(self, legend_rows: int, lines: int) -> float:
        """The room for this much below the last axis label."""
        return (legend_rows * _LEGEND_LINE + lines * _LINE) * self.zoom + 0.15

    def write(self, text: str, down: float, points: float, **how: object) -> None:
        """Text at the left margin."""
        width, height = self.sheet.get_size_inches()
        self.sheet.text(_MARGIN / width, 1 - down / height, text, va="top",
                        fontsize=type_size(self.sheet, points), **literal(text), **how)


def figure(selections: Sequence[Selection], kind: str = "timeline", axis: Measure | None = None,
           title: str | None = None, notes: Sequence[str] = (), slide: bool = False) -> Figure:
    """What `weft plot` draws. `kind` is one of KINDS, and `notes` go below the legend."""
    if kind not in KINDS:
        raise WeftError(f"no kind of plot is called '{kind}'; there are {', '.join(KINDS)}")
    sheet = (Slide(SLIDE_INCHES, facecolor="white") if slide
             else Figure((_WIDTH, 1), facecolor="white"))
    selections, kind, remarks = _worth_drawing(selections, kind)
    measure = axis or pictures.choose_axis(selections, kind)
    if kind == "processes":
        labels, rows = ["process 10, 100% busy"], len(selections)
        panels = [_Panel(partial(pictures.processes, selections=selections, axis=measure),
                         min(rows * max(0.6, min(1.3, 5 / rows)), 200), min(rows * 0.55, 120))]
    else:
        labels, panels = ["run queue 00"], []
        for selection in selections:
            names = rows_on(sheet, selection).labels
            panels += _panels(selection, kind, measure, selections, names)
            labels += names if kind in ("timeline", "states") else []
    layout = _Layout(sheet, panels, labels, 2 if measure == "events" else 1)

    def draw(height: float) -> list[str]:
        said = dict.fromkeys([*remarks, *layout.draw(height), *map(printable, notes)])
        return [line for remark in said for line in textwrap.wrap(remark, 100 if slide else 160)]

    depth = layout.arrange_within(SLIDE_INCHES[1] - 1) if slide else layout.arrange(1)
    lines, legend_rows = draw(depth), len(_legend_rows(sheet))
    if slide:  # It cannot grow, and only drawing tells how long the legend and the remarks are.
        depth = layout.arrange_within(SLIDE_INCHES[1] - layout.foot(legend_rows, len(lines)))
        if all(map(fits, selections)):  # Their labels were fitted to the old height.
            lines = draw(depth)
    layout.place(max(depth + layout.foot(legend_rows, len(lines)), SLIDE_INCHES[1] * slide))

    sheet.axes[-1].set_xlabel(_x_label(kind, measure, selections), color=style.FAINT,
                              fontsize=type_size(sheet, 10))
    legend(sheet, 1 - depth / sheet.get_figheight())
    heading = printable(KINDS[kind] if title is None else title)
    layout.write(shorten(heading, 56 if slide else 90), 0.22, 17, color=style.INK,
                 fontweight="bold")
    layout.write(_summary(selections), 0.45 + 0.15 * layout.zoom, 11, color=style.FAINT)
    layout.write("\n".join(lines), depth + layout.foot(legend_rows, 0) - 0.13, 9.5,
                 color=style.FAINT, linespacing=1.3)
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
    notes = []
    if missing and file_format != "svg":  # An SVG holds text, which its viewer draws.
        notes.append(f"no installed font has '{shorten(missing, 20)}', so boxes stand in; "
                     "for Chinese, install fonts-wqy-microhei")
    if isinstance(sheet, Slide) and sheet.get_figheight() > SLIDE_INCHES[1] + 0.01:
        notes.append("this is taller than a slide, so its type will shrink on one; "
                     "choose less with --threads or --processes")
    return notes
