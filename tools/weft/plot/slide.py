"""A figure for a projector. Every picture sizes its type by the figure that it is drawn on."""

from dataclasses import replace

from matplotlib.figure import Figure, FigureBase

from weft.analysis.axis import MOST_LANES
from weft.analysis.groups import Rows, rows_for
from weft.analysis.selection import Selection

SLIDE_INCHES = (40 / 3, 7.5)
_SMALLEST_TYPE = 16


class Slide(Figure):  # type: ignore[misc]
    """Use it in place of `Figure`, and no type in a picture is smaller than 16 points."""


def zoom_of(figure: FigureBase) -> float:
    """How much larger than on paper text is, and so the room that it needs."""
    return 1.6 if isinstance(figure, Slide) else 1


def type_size(figure: FigureBase, points: float) -> float:
    """The size on `figure` of type that has `points` on paper."""
    return max(round(points * 1.5), _SMALLEST_TYPE) if isinstance(figure, Slide) else points


def rows_on(figure: FigureBase, selection: Selection) -> Rows:
    """The rows that `figure` has room for. On a slide, each has one line for its label."""
    rows = rows_for(selection, most_lanes(figure))
    if isinstance(figure, Slide):
        return replace(rows, labels=[label.partition("\n")[0] for label in rows.labels])
    return rows


def most_lanes(figure: FigureBase) -> int:
    """How many threads get a lane each. More are grouped."""
    return 14 if isinstance(figure, Slide) else MOST_LANES
