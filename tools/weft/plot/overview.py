"""Pictures that aggregate: each slice of the x axis shows shares, not single spans."""

from collections.abc import Sequence

import numpy as np

from weft import style
from weft.analysis.axis import MOST_SPANS
from weft.analysis.selection import Selection
from weft.analysis.spans import Spans
from weft.analysis.stats import span_occupancy
from weft.plot.canvas import Canvas, label_rows
from weft.plot.lanes import lay_out_rows
from weft.plot.slide import rows_on
from weft.text import count, duration
from weft.trace.format import IDLE, Array, Kind

_ROW_HEIGHT = 0.86
_SCHEDULING = style.Look("idle thread at work", (), "#7fa6d6", hatch="////")


def slice_size(canvas: Canvas) -> str:
    """How much one slice covers, in words."""
    size = np.diff(canvas.bins()[:2])[0]
    return duration(size) if canvas.measure == "time" else count(round(size), "event")


def threads(canvas: Canvas) -> list[str]:
    """A row for each thread, or group of threads."""
    selection, looks = canvas.selection, len(style.LOOKS)
    rows = rows_on(canvas.ax.figure, selection)

    def key_of(spans: Spans) -> Array:
        row = rows.row_of[selection.threads.searchsorted(spans.thread)]
        key: Array = row * looks + style.LOOK_OF.take(spans.state)
        return key

    levels = span_occupancy(selection, key_of, len(rows.labels) * looks, canvas.measure,
                            canvas.edges, len(canvas.bins()) - 1)
    for middle, row in zip(lay_out_rows(canvas, rows.labels),
                           levels.reshape(len(rows.labels), looks, -1)):
        # Only one thread of a thousand can run, so running is shown as a share of the processor.
        running, others = row[0], row[1:]
        others *= (1 - running) / np.maximum(others.sum(axis=0), np.maximum(1 - running, 1e-9))
        canvas.stack(middle + _ROW_HEIGHT / 2, _ROW_HEIGHT, zip(style.LOOKS, row))
    shown = ("a row's share of the processor, and above it what its other threads were doing"
             if rows.grouped else "the share of each state")
    return [f"Aggregated: each slice of {slice_size(canvas)} shows {shown}. "
            "Choose --from, --to or --threads to see each span."]


def queue_depth(canvas: Canvas) -> None:
    """The length of the run queue; with many events, its peak and its mean in each slice."""
    ax, selection = canvas.ax, canvas.selection
    # The window's first stretch has the depth that the event before it left.
    positions = np.arange(max(selection.first - 1, 0), selection.stop + 1, dtype=np.int32)
    depth = selection.process.queue_depth[positions[0]:selection.stop]
    x = canvas.x(positions)
    if len(depth) <= MOST_SPANS:
        peak = np.append(depth, depth[-1])
        ax.fill_between(x, peak, step="post", color=style.RUNNABLE.colour, linewidth=0.8)
    else:
        bins = canvas.bins()
        first = (x.searchsorted(bins) - 1).clip(0, len(depth) - 1)
        peak = np.maximum(np.maximum.reduceat(depth, first), depth[np.append(first[1:], -1)])
        area = np.concatenate(([0], np.cumsum(np.diff(x) * depth)))[first]
        area = area + (bins.clip(x[0], x[-1]) - x[first]) * depth[first]
        mean = np.diff(area) / np.diff(bins)
        peak = np.where((bins < x[-1]) & (bins + bins[1] - bins[0] > x[0]), peak, 0)
        ax.fill_between(bins, peak, step="post", color="#fbe3ad", linewidth=0,
                        label="run queue's peak")
        ax.fill_between(bins, np.append(mean, 0), step="post", color=style.RUNNABLE.colour,
                        linewidth=0)
    ax.set_ylim(0, max(peak.max(), 1) * 1.1)
    ax.set_yticks([0, max(peak.max(), 1)])
    ax.grid(axis="y", color=style.RULE, linewidth=0.5)
    ax.set_ylabel("run queue", rotation=0, ha="right", va="center", color=style.INK,
                  fontsize=canvas.type_size(11))


def processes(canvas: Canvas, selections: Sequence[Selection]) -> list[str]:
    """A row for each process: how its processor was used."""
    looks = (style.RUNNING, _SCHEDULING, style.IN_THE_OS)

    def key_of(spans: Spans) -> Array:
        look = style.LOOK_OF.take(spans.state)
        running = look == style.LOOKS.index(style.RUNNING)
        return np.select([running & (spans.thread != IDLE), running,
                          look == style.LOOKS.index(style.IN_THE_OS)], [0, 1, 2], len(looks))

    labels = []
    for row, selection in enumerate(selections):
        levels = span_occupancy(selection, key_of, len(looks) + 1, canvas.measure, canvas.edges,
                                len(canvas.bins()) - 1)
        canvas.stack(row + _ROW_HEIGHT / 2, _ROW_HEIGHT, zip(looks, levels))
        labels.append(f"process {selection.process.number}, {levels[0].mean():.0%} busy\n"
                      f"{count(selection.thread_count, 'thread')}\n"
                      f"{count(selection.count(Kind.SWITCH), 'switch')}")
    canvas.ax.set_ylim(len(selections) - 0.45, -0.55)
    label_rows(canvas.ax, range(len(selections)), labels)
    return [f"Each slice of {slice_size(canvas)} shows how a process spent it."]
