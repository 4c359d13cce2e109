"""Each picture, on axes that the caller provides."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from weft.analysis.selection import Selection
from weft.analysis.stats import Measure, elapsed, runs_are_legible, runs_take_time
from weft.plot import charts, lanes, overview, shared_stacks
from weft.plot.canvas import Canvas


def choose_axis(selections: Sequence[Selection], kind: str = "timeline") -> Measure:
    """Time, unless the runs would be too short to see on it; on the virtual clock they all are."""
    if kind == "states" and elapsed(selections):
        return "time"
    if not runs_take_time(selections):
        return "events"
    one_by_one = kind in ("timeline", "stacks") and all(map(lanes.fits, selections))
    return "events" if one_by_one and not runs_are_legible(selections) else "time"


def _canvas(ax: Axes, selection: Selection, axis: Measure | None,
            beside: Sequence[Selection]) -> Canvas:
    return Canvas(ax, [selection, *beside], axis or choose_axis([selection]))


def timeline(ax: Axes, selection: Selection, axis: Measure | None = None,
             beside: Sequence[Selection] = ()) -> list[str]:
    """A lane for each thread. The x axis is widened to cover the selections `beside` it too."""
    canvas = _canvas(ax, selection, axis, beside)
    return lanes.Lanes(canvas).draw() if lanes.fits(selection) else overview.threads(canvas)


def queue_depth(ax: Axes, selection: Selection, axis: Measure | None = None,
                beside: Sequence[Selection] = ()) -> list[str]:
    """How many threads are in the run queue, whichever threads are selected."""
    overview.queue_depth(_canvas(ax, selection, axis, beside))
    return []


def stacks(ax: Axes, selection: Selection, axis: Measure | None = None,
           beside: Sequence[Selection] = ()) -> list[str]:
    """The occupant of each shared stack."""
    return shared_stacks.occupants(_canvas(ax, selection, axis, beside))


def stack_copies(ax: Axes, selection: Selection, axis: Measure | None = None,
                 beside: Sequence[Selection] = ()) -> list[str]:
    """The bytes copied out of and into shared stacks."""
    return shared_stacks.copies(_canvas(ax, selection, axis, beside))


def latency(ax: Axes, selection: Selection, axis: Measure | None = None) -> list[str]:
    """The distribution of wake-to-run latency."""
    return charts.latency(ax, selection, axis or choose_axis([selection], "latency"))


def states(ax: Axes, selection: Selection, axis: Measure | None = None) -> list[str]:
    """Each thread's time, by state."""
    return charts.states(ax, selection, axis or choose_axis([selection], "states"))


def processes(ax: Axes, selections: Sequence[Selection], axis: Measure | None = None) -> list[str]:
    """The processes side by side, a row for each."""
    canvas = Canvas(ax, selections, axis or choose_axis(selections, "processes"))
    return overview.processes(canvas, selections)
