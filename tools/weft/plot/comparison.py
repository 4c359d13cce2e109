"""A slide with the same jobs under several policies, one above the other, and their figures."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from weft import style
from weft.analysis.jobs import UNKNOWN, Jobs
from weft.analysis.selection import Selection
from weft.analysis.spans import State
from weft.plot.canvas import Canvas, label_rows
from weft.plot.fonts import literal, text_inches
from weft.plot.slide import SLIDE_INCHES, Slide
from weft.text import count, duration, printable, shorten
from weft.trace.format import Array

# Neighbours differ in lightness too, and dark text can be read on each.
_COLOURS = ("#56b4e9", "#f0e442", "#e08f5c", "#b9e4c9", "#cc79a7", "#d9d9d9", "#3fae8b", "#f9cfdc",
            "#9a9ae0", "#c9b458")
_COLUMNS = ("response", "turnaround", "waiting", "preempted")
_POINTS, _MARGIN, _COLUMN, _BAR = 16, 0.35, 1.42, 0.56
_MOST_MARKED = 40


@dataclass(frozen=True)
class Schedule:
    """What became of the jobs under one policy."""

    label: str
    selection: Selection
    jobs: Jobs

    @property
    def names(self) -> list[str]:
        """What to call each job."""
        threads = self.jobs.thread.tolist()
        names = [shorten(printable(self.selection.process.names[each]), 16) for each in threads]
        uses = Counter(names)
        return [name if name and uses[name] == 1 else f"{name} #{thread}".strip()
                for thread, name in zip(threads, names)]

    def figures(self) -> list[str]:
        """The mean response, turnaround and waiting time, and the number of preemptions.

        A mean that left out the jobs which never ran, or never ended, would flatter starvation.
        """
        return [*("-" if UNKNOWN in times else duration(times.mean(), 4)
                  for times in (self.jobs.response, self.jobs.turnaround, self.jobs.waiting)),
                f"{self.jobs.preemptions.sum():,}"]


def _strip(canvas: Canvas, schedule: Schedule, row: int, colours: dict[int, str]) -> None:
    """Who has the processor when, and where each job arrives and ends."""
    jobs, time = schedule.jobs, schedule.selection.process.time
    runs = schedule.selection.spans_in(State.RUNNING)
    runs = runs[np.flatnonzero(np.isin(runs.thread, jobs.thread)
                               & (time[runs.stop] > time[runs.start]))]
    left, right = time[runs.start], time[runs.stop]
    canvas.bars(left, right, np.full(len(runs), row), _BAR, edgecolor="white",
                linewidth=0.8 * (len(runs) < 150), rasterized=len(runs) > 5000,
                facecolor=[colours[thread] for thread in runs.thread.tolist()])
    names = dict(zip(jobs.thread.tolist(), schedule.names))
    for index in np.argsort(left - right, kind="stable")[:_MOST_MARKED].tolist():
        room = (right[index] - left[index]) * canvas.inches_per_x
        name = names[int(runs.thread[index])]
        name = name if text_inches(name, _POINTS) < room else name.rpartition(" ")[2]
        if text_inches(name, _POINTS) < room:
            canvas.ax.text((left[index] + right[index]) / 2, row, name, fontsize=_POINTS,
                           ha="center", va="center_baseline", color=style.INK, **literal(name))
    if len(jobs) <= _MOST_MARKED:
        shades = np.array([colours[thread] for thread in jobs.thread.tolist()])
        ended = jobs.turnaround != UNKNOWN
        _signs(canvas, "o", jobs.arrival, row - _BAR / 2 - 0.08, shades)
        _signs(canvas, "s", (jobs.arrival + jobs.turnaround)[ended], row + _BAR / 2 + 0.08,
               shades[ended])


def _signs(canvas: Canvas, marker: str, times: Array, y: float, colours: Array) -> None:
    """Signs at one time are drawn one inside another, so that each can be seen."""
    later = np.triu(times[:, None] == times, 1).sum(axis=1).clip(max=3)
    canvas.ax.scatter(times, np.full(len(times), y), c=colours.tolist(), s=(9 + 6 * later) ** 2,
                      marker=marker, edgecolors=style.INK, linewidths=0.6, clip_on=False)


def _table(ax: Axes, schedules: Sequence[Schedule]) -> None:
    """The figures, to the right of the strips."""
    rows = [(-0.5, _COLUMNS, "bottom", style.FAINT)] + [
        (row, schedule.figures(), "center_baseline", style.INK)
        for row, schedule in enumerate(schedules)]
    for y, cells, anchor, colour in rows:
        for column, cell in enumerate(cells, 1):
            ax.annotate(cell, (1, y), (column * _COLUMN * 72 + 4, 0), ax.get_yaxis_transform(),
                        "offset points", ha="right", va=anchor, fontsize=_POINTS, color=colour,
                        annotation_clip=False)


def arrivals_differ(schedules: Sequence[Schedule]) -> bool:
    """Whether the policy has changed the jobs themselves, so that their figures do not compare."""
    return len({tuple(sorted(schedule.jobs.arrival.tolist())) for schedule in schedules}) > 1


def figure(schedules: Sequence[Schedule], title: str) -> Figure:
    """The slide."""
    sheet = Slide(SLIDE_INCHES, facecolor="white")
    width, height = SLIDE_INCHES
    labels = [shorten(printable(schedule.label), 16) for schedule in schedules]
    left = _MARGIN + 0.15 + max(text_inches(label, 18) for label in labels)
    inches = min(1.3 * len(schedules), height - 3.0)
    ax = sheet.add_axes((left / width, 1 - (1.5 + inches) / height,
                         1 - (left + len(_COLUMNS) * _COLUMN + _MARGIN) / width, inches / height))
    canvas = Canvas(ax, [schedule.selection for schedule in schedules], "time")
    ax.locator_params("x", nbins=6)
    ax.set_ylim(len(schedules) - 0.45, -0.5)
    label_rows(ax, range(len(schedules)), labels)

    names = {thread: name for schedule in schedules
             for thread, name in zip(schedule.jobs.thread.tolist(), schedule.names)}
    colours = dict(zip(sorted(names), cycle(_COLOURS)))
    for row, schedule in enumerate(schedules):
        _strip(canvas, schedule, row, colours)
    _table(ax, schedules)

    title = shorten(printable(title), 56)
    sheet.text(_MARGIN / width, 1 - 0.22 / height, title, va="top", fontsize=26, color=style.INK,
               fontweight="bold", **literal(title))
    marks = " ● arrives, ■ ends." * (len(names) <= _MOST_MARKED)
    key = (" Their arrivals differ!" if arrivals_differ(schedules)
           else " Colours repeat." * (len(names) > len(_COLOURS)))
    sheet.text(_MARGIN / width, 1 - 0.72 / height, f"{count(len(names), 'job')} on the virtual "
               f"clock; the times on the right are means.{marks}{key}", va="top",
               fontsize=_POINTS, color=style.FAINT)
    if len(names) <= len(_COLOURS):
        legend = sheet.legend([Patch(color=colours[thread]) for thread in sorted(names)],
                              [""] * len(names), loc="upper center", ncol=5, frameon=False,
                              bbox_to_anchor=(0.5, 1 - (2.0 + inches) / height), fontsize=_POINTS)
        for text, thread in zip(legend.get_texts(), sorted(names)):
            text.set(text=names[thread], **literal(names[thread]))
    return sheet
