"""Pictures with no timeline: wake-to-run latency, and time by state."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from weft import style
from weft.analysis.groups import rows_for
from weft.analysis.selection import Selection
from weft.analysis.stats import Measure, percentiles, time_by_state, wake_latencies
from weft.plot.canvas import label_rows, paint, tidy, time_ticks
from weft.plot.lanes import MOST_LANES
from weft.text import count, duration


def nothing_to_show(ax: Axes, why: str) -> list[str]:
    """Say on the picture why it is blank."""
    ax.set_axis_off()
    ax.text(0.5, 0.5, why, transform=ax.transAxes, ha="center", color=style.FAINT, fontsize=12)
    return []


def latency(ax: Axes, selection: Selection, measure: Measure) -> list[str]:
    """A histogram of the time from a wake to the switch that runs the thread."""
    def words(value: float, _: int = 0) -> str:
        return duration(value) if measure == "time" else count(round(value), "event")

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
    ax.xaxis.set_major_formatter(FuncFormatter(words))
    ax.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    ax.yaxis.set_major_formatter("{x:,.0f}")
    ax.grid(axis="y", color=style.RULE, linewidth=0.5)
    ax.set_ylabel("wakes", color=style.FAINT, fontsize=11)
    for row, (name, value) in enumerate(percentiles(waits).items()):
        x, top = max(value, edges[0]), 0.99 - row * 0.07
        ax.axvline(x, ymax=top, color=style.INK, linewidth=0.8, linestyle="--")
        ax.annotate(f"{name} {words(value)}", (x, top), (-4, 0), xycoords=("data", "axes fraction"),
                    textcoords="offset points", ha="right", va="top", fontsize=10,
                    bbox={"facecolor": "white", "edgecolor": "none", "pad": 1})
    return []


def states(ax: Axes, selection: Selection, measure: Measure) -> list[str]:
    """A bar for each thread, divided by state; for a group of threads, their mean."""
    rows, by_state = rows_for(selection, MOST_LANES), time_by_state(selection, measure)
    sizes = np.bincount(rows.row_of)
    done = np.zeros(len(sizes))
    for look in style.LOOKS:
        lengths = np.bincount(rows.row_of, by_state[:, list(look.states)].sum(axis=1)) / sizes
        if len(drawn := np.flatnonzero(lengths)):
            ax.barh(drawn, lengths[drawn], 0.7, done[drawn], **paint(look))
        done += lengths
    tidy(ax)
    ax.set_xlim(0, max(done.max(), 1))
    ax.set_ylim(len(sizes) - 0.4, -0.6)
    ax.grid(axis="x", color=style.RULE, linewidth=0.5)
    if measure == "time":
        time_ticks(ax, 0, done.max())
    label_rows(ax, range(len(sizes)), rows.labels)
    return [f"Aggregated from {count(len(rows.row_of), 'thread')}: a bar shows the mean of its "
            "threads."] if rows.grouped else []
