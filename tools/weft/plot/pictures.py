"""Each picture, on axes that the caller provides."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from weft.analysis.axis import best_axis, fits
from weft.analysis.deadlocked import deadlocked
from weft.analysis.selection import Selection
from weft.analysis.stats import Measure, elapsed
from weft.plot import charts, lanes, overview, shared_stacks
from weft.plot.canvas import Canvas
from weft.plot.slide import most_lanes
from weft.text import count


def choose_axis(selections: Sequence[Selection], kind: str = "timeline") -> Measure:
    """Time, unless the runs would be too short to see on it."""
    if kind == "states" and elapsed(selections):
        return "time"
    return best_axis(selections, kind in ("timeline", "stacks"))


def _canvas(ax: Axes, selection: Selection, axis: Measure | None,
            beside: Sequence[Selection]) -> Canvas:
    everyone = [selection, *beside]
    tail = any(deadlocked(each) for each in everyone if fits(each, most_lanes(ax.figure)))
    return Canvas(ax, everyone, axis or choose_axis([selection]), tail)


def _deadlocks(selections: Sequence[Selection]) -> list[str]:
    """Remarks for a picture that has no lanes to show a deadlock in."""
    return [f"Process {each.process.number} ends in a deadlock: {count(len(stuck), 'thread')} "
            "cannot go on. `weft report` says why."
            for each in selections if (stuck := deadlocked(each))]


def timeline(ax: Axes, selection: Selection, axis: Measure | None = None,
             beside: Sequence[Selection] = ()) -> list[str]:
    """A lane for each thread. The x axis is widened to cover the selections `beside` it too."""
    canvas = _canvas(ax, selection, axis, beside)
    if fits(selection, most_lanes(ax.figure)):
        return lanes.Lanes(canvas).draw()
    return _deadlocks([selection]) + overview.threads(canvas)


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
    return _deadlocks(selections) + overview.processes(canvas, selections)
