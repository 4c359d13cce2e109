"""A matplotlib Axes with a trace's x axis, and the marks that all the pictures are made of."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.ticker import FuncFormatter, MaxNLocator

from weft import style
from weft.analysis.selection import Selection
from weft.analysis.stats import Measure, coordinates, extent
from weft.plot.fonts import literal, text_inches
from weft.plot.slide import type_size, zoom_of
from weft.text import duration, shorten
from weft.trace.format import Array

LABEL_CELLS = 30
_MOST_NOTES = 150  # Text is slow to draw, and more would not be read.


def fit_label(label: str) -> str:
    """Shorten a long name, but keep the id after it."""
    name, mark, rest = label.rpartition(" #")
    return shorten(name, LABEL_CELLS - 8) + mark + rest


def tidy(ax: Axes) -> None:
    """No box, and quiet ticks."""
    ax.spines[["top", "right", "left"]].set_visible(False)
    ax.spines["bottom"].set_color(style.FAINT)
    ax.tick_params(colors=style.FAINT, labelsize=type_size(ax.figure, 10))
    ax.tick_params(axis="y", length=0)
    ax.set_axisbelow(True)


def label_rows(ax: Axes, heights: Iterable[float], labels: Sequence[str]) -> None:
    """Name the rows down the left side."""
    inches = ax.bbox.height / ax.figure.dpi / max(len(labels), 1)
    ax.set_yticks(list(heights))
    fitted = [fit_label(label) for label in labels]
    ax.set_yticklabels(fitted, color=style.INK, **literal("".join(fitted)),
                       fontsize=type_size(ax.figure, 12 if inches > 0.5 else 10))


def paint(look: style.Look) -> dict[str, Any]:
    """The properties of a shape in this look."""
    outlined = look not in (style.RUNNING, style.RUNNABLE)
    return {"facecolor": look.colour, "edgecolor": style.OUTLINE if outlined else look.colour,
            "linewidth": 0.4, "hatch": look.hatch or None, "label": look.label}


def _digits(start: float, stop: float) -> int:
    """Enough significant digits to tell apart the ticks between two times."""
    return 3 + int(np.ceil(np.log10(max(stop / max(stop - start, 1), 1))))


class Canvas:
    """Draws on `ax` in trace positions. `selections` share its x axis.

    A `tail` is room after the end, in which the waits of a deadlock can be seen.
    """

    def __init__(self, ax: Axes, selections: Sequence[Selection], measure: Measure,
                 tail: bool = False) -> None:
        self.ax, self.measure, self.selection = ax, measure, selections[0]
        starts, stops = zip(*(extent(selection, measure) for selection in selections))
        start, stop = min(starts), max(*stops, min(starts) + 1)
        self.edges: tuple[int, int] = (start, stop + (stop - start + 3) // 4 * tail)
        self.inches: float = ax.bbox.width / ax.figure.dpi
        self.inches_per_x = self.inches / (self.edges[1] - self.edges[0])
        self.zoom = zoom_of(ax.figure)
        self._taken, self._notes = np.zeros((0, 4)), 0  # Boxes in inches: left, right, low, high.
        tidy(ax)
        ax.xaxis.set_major_locator(MaxNLocator(max(int(self.inches / 1.1 / self.zoom), 2),
                                               integer=True, steps=[1, 2, 5, 10]))
        if tail:
            ticks = ax.xaxis.get_major_locator().tick_values(*self.edges)
            ax.set_xticks(ticks[ticks <= stop])
        ax.set_xlim(*self.edges)
        if measure == "time":
            digits = _digits(*self.edges)
            ax.xaxis.set_major_formatter(FuncFormatter(lambda x, _: duration(x, digits)))
        else:
            timed = len(selections) == 1 and self.selection.stop_time > self.selection.start_time
            ax.xaxis.set_major_formatter(FuncFormatter(
                self._event_and_time if timed else lambda x, _: f"{x:,.0f}"))

    def x(self, positions: Array) -> Array:
        """Where these positions are on the x axis."""
        return coordinates(self.selection, positions, self.measure)

    def bins(self) -> Array:
        """The edges of the slices that aggregated pictures use."""
        count = min(int(self.inches * 40) + 1, self.edges[1] - self.edges[0])
        return np.linspace(*self.edges, count + 1)

    def bars(self, left: Array, right: Array, middle: Array, height: float, **how: Any) -> None:
        """Many rectangles as one artist."""
        low, high = middle - height / 2, middle + height / 2
        corners = np.column_stack((left, low, left, high, right, high, right, low))
        self.ax.add_collection(PolyCollection(corners.reshape(-1, 4, 2), **how), autolim=False)

    def stack(self, floor: float, height: float,
              layers: Iterable[tuple[style.Look, Array]]) -> None:
        """Shares for each slice, piled up from `floor`. The y axis points down."""
        bins = self.bins()
        level = np.full(len(bins), floor)
        for look, share in layers:
            if share.any():
                top = level - np.append(share, share[-1]) * height
                self.ax.fill_between(bins, level, top, step="post",
                                     **paint(look) | {"linewidth": 0})
                level = top

    def keep_clear(self, x: Array, one_y: Array, other_y: Array, inches: float) -> None:
        """Keep notes this far from each upright line, such as an arrow. A point is one too."""
        (across, one), (_, other) = self._in_inches(x, one_y), self._in_inches(x, other_y)
        spread = np.where(one == other, inches, 0)
        self._taken = np.vstack((self._taken, np.column_stack((
            across - inches, across + inches,
            np.minimum(one, other) - spread, np.maximum(one, other) + spread))))

    def note(self, text: str, x: float, y: float, offsets: Iterable[tuple[float, float]],
             points: float, **how: Any) -> bool:
        """Write `text` at the first offset from (x, y) where it has room. False if none has.

        Offsets are in inches, to the middle of the text; up is positive.
        """
        if self._notes >= _MOST_NOTES:
            return False
        points = self.type_size(points)
        half_width, half_height = text_inches(text, points) / 2 + 0.02, points / 72 * 0.55
        (at_x,), (at_y,) = self._in_inches(np.array([x]), np.array([y]))
        rights, ups = np.array(list(offsets), float).T
        middles = (at_x + rights).clip(half_width, self.inches + 0.2 - half_width)
        boxes = np.column_stack((middles - half_width, middles + half_width,
                                 at_y + ups - half_height, at_y + ups + half_height))
        left, right, low, high = boxes.T[:, :, None]
        near = self._taken[(self._taken[:, 2] < high.max()) & (self._taken[:, 3] > low.min())].T
        crossed = ((left < near[1]) & (near[0] < right) & (low < near[3]) & (near[2] < high)).any(1)
        if crossed.all():
            return False
        free = crossed.argmin()
        self._taken = np.vstack((self._taken, boxes[free]))
        self._notes += 1
        self.ax.annotate(text, (x, y), ((middles[free] - at_x) * 72, ups[free] * 72), ha="center",
                         va="center_baseline", textcoords="offset points", fontsize=points,
                         annotation_clip=False, zorder=8, **literal(text), **how)
        return True

    def note_along(self, texts: Iterable[str], left: float, right: float, y: float, up: float,
                   points: float, **how: Any) -> bool:
        """Write the first of `texts` that has room between two places, as near the middle as it
        can be."""
        for text in texts:
            spare = ((right - left) * self.inches_per_x
                     - text_inches(text, self.type_size(points))) / 2 - 0.05 * self.zoom
            if spare > 0:
                shifts = sorted(np.linspace(-spare, spare, 2 * int(spare / 0.05) + 3), key=abs)
                if self.note(text, (left + right) / 2, y, [(shift, up) for shift in shifts], points,
                             **how):
                    return True
        return False

    def type_size(self, points: float) -> float:
        """The size here of type that has `points` on paper."""
        return type_size(self.ax.figure, points)

    def _in_inches(self, x: Array, y: Array) -> tuple[Array, Array]:
        up = self.ax.transData.transform(np.column_stack((x, y)))[:, 1] / self.ax.figure.dpi
        return (x - self.edges[0]) * self.inches_per_x, up

    def _event_and_time(self, event: float, _: int) -> str:
        selection = self.selection
        position = min(max(int(event) - selection.process.first, 0), len(selection.process))
        digits = _digits(selection.start_time, selection.stop_time)
        return f"{event:,.0f}\n{duration(selection.process.time[position], digits)}"
