"""Pictures with no timeline: wake-to-run latency, and time by state."""

from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from weft import style
from weft.analysis.selection import Selection
from weft.analysis.spans import State
from weft.analysis.stats import Measure, percentiles, time_by_state, wake_latencies
from weft.plot.canvas import label_rows, paint, tidy
from weft.plot.slide import rows_on, type_size, zoom_of
from weft.text import count, duration
from weft.trace.format import Array


def _amount(value: float, measure: Measure) -> str:
    return duration(value) if measure == "time" else count(round(value), "event")


def nothing_to_show(ax: Axes, why: str) -> list[str]:
    """Say on the picture why it is blank."""
    ax.set_axis_off()
    ax.text(0.5, 0.5, why, transform=ax.transAxes, ha="center", color=style.FAINT,
            fontsize=type_size(ax.figure, 12))
    return []


def latency(ax: Axes, selection: Selection, measure: Measure) -> list[str]:
    """A histogram of the time from a wake to the switch that runs the thread."""
    waits = wake_latencies(selection, measure)[1]
    if not waits.any():
        return nothing_to_show(ax, "Every woken thread ran in no time; try --axis events."
                               if len(waits) else "No thread was woken and then ran.")
    tidy(ax)
    if measure == "time":
        low, high = np.log10(waits[waits > 0].min()), np.log10(waits.max())
        exponents = np.floor(low), np.floor(high) + 1
        heights, edges = np.histogram(np.log10(np.maximum(waits, 10**low)), 60, exponents)
        edges = 10**edges
        ax.set_xscale("log")
        ax.xaxis.set_minor_formatter(NullFormatter())
    else:
        width = int(waits.max()) // 60 + 1
        heights = np.bincount(waits // width)
        edges = np.arange(len(heights) + 1) * width - 0.5
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.stairs(heights, edges, fill=True, color=style.RUNNABLE.colour)
    ax.set_xlim(edges[0], edges[-1])
    ax.set_ylim(0, heights.max() * 1.4)
    ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: _amount(value, measure)))
    ax.yaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    ax.yaxis.set_major_formatter("{x:,.0f}")
    ax.grid(axis="y", color=style.RULE, linewidth=0.5)
    ax.set_ylabel("wakes", color=style.FAINT, fontsize=type_size(ax.figure, 11))
    for row, (name, value) in enumerate(percentiles(waits).items()):
        x, top = max(value, edges[0]), 0.99 - row * 0.07
        ax.axvline(x, ymax=top, color=style.INK, linewidth=0.8, linestyle="--")
        side, gap = ("left", 4) if x < edges[len(edges) // 4] else ("right", -4)
        ax.annotate(f"{name} {_amount(value, measure)}", (x, top), (gap, 0), ha=side, va="top",
                    xycoords=("data", "axes fraction"), textcoords="offset points", zorder=4,
                    fontsize=type_size(ax.figure, 10),
                    bbox={"facecolor": "white", "edgecolor": "none", "pad": 1})
    return []


def states(ax: Axes, selection: Selection, measure: Measure) -> list[str]:
    """A bar for each thread's life, divided by state, with the amounts beside it.

    The bars show shares, because a server's threads may live for a millisecond or for a day.
    """
    rows, by_state = rows_on(ax.figure, selection), time_by_state(selection, measure)
    sizes = np.bincount(rows.row_of)

    def mean(states: Iterable[int]) -> Array:
        means: Array = np.bincount(rows.row_of, by_state[:, list(states)].sum(axis=1)) / sizes
        return means

    life, done = np.maximum(mean(State), 1e-9), np.zeros(len(sizes))
    for index, look in enumerate(style.LOOKS):
        shares = mean(state for state in State if style.LOOK_OF[state] == index) / life
        if len(drawn := np.flatnonzero(shares)):
            ax.barh(drawn, shares[drawn], 0.7, done[drawn], **paint(look))
        done += shares
    waits = [state for state in State if state not in (State.RUNNING, State.RUNNABLE, State.ZOMBIE)]
    points, column = type_size(ax.figure, 10), 0.14 * zoom_of(ax.figure) ** 1.5
    for x, heading, amounts in ((1 + column, "running", mean([State.RUNNING])),
                                (1 + 2 * column, "runnable", mean([State.RUNNABLE])),
                                (1 + 3 * column, "waiting", mean(waits))):
        ax.text(x, -0.6, heading, ha="right", va="bottom", color=style.FAINT, fontsize=points)
        for row, amount in enumerate(amounts):
            ax.text(x, row, _amount(amount, measure), ha="right", va="center", fontsize=points)
    heading_rows = (zoom_of(ax.figure) - 1) * 0.1 * len(sizes)
    tidy(ax)
    ax.set(xlim=(0, 1 + 3 * column), ylim=(len(sizes) - 0.4, -0.6 - heading_rows),
           xticks=np.linspace(0, 1, 5))
    ax.spines["bottom"].set_bounds(0, 1)
    ax.xaxis.set_major_formatter("{x:.0%}")
    label_rows(ax, range(len(sizes)), rows.labels)
    remarks = ["Aggregated: a row shows the mean of its threads."] if rows.grouped else []
    if selection.process.file.virtual_clock and measure == "time" and not selection.has_work:
        remarks.append("On the virtual clock, running takes no time.")
    return remarks
