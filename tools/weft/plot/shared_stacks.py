"""Who is on each shared stack, and the bytes copied to get there."""

import numpy as np
from matplotlib.ticker import EngFormatter, MaxNLocator

from weft import style
from weft.analysis.axis import MOST_SPANS
from weft.analysis.stacks import tenancies
from weft.analysis.stats import occupancy
from weft.plot.canvas import Canvas, label_rows
from weft.plot.charts import nothing_to_show
from weft.plot.overview import slice_size
from weft.plot.slide import most_lanes
from weft.text import count
from weft.trace.format import Kind

_OCCUPIED = style.Look("occupied", (), "#b5def7")
_OCCUPANT_COLOURS = np.array(["#b5def7", "#f7d08a", "#a8e0c9", "#f2b8d4", "#d3c8f0", "#e3e6ea"])


def occupants(canvas: Canvas) -> list[str]:
    """A lane for each stack, with a bar for each stay on it."""
    selection, process = canvas.selection, canvas.selection.process
    stays = tenancies(process)
    shown = np.flatnonzero((stays.start < selection.stop) & (stays.stop > selection.first)
                           & np.isin(stays.thread, selection.threads))
    if not len(shown):
        return nothing_to_show(canvas.ax, "No shared stack is in use.")
    stacks, first, row = np.unique(stays.stack[shown], return_index=True, return_inverse=True)
    by_age = np.argsort(stays.start[shown][first])
    per_row = -(-len(stacks) // most_lanes(canvas.ax.figure))
    row = np.argsort(by_age)[row] // per_row
    labels = [process.objects.label("stack", stack) + f" and {per_row - 1} more" * (per_row > 1)
              for stack in stacks[by_age][::per_row].tolist()]
    canvas.ax.set_ylim(len(labels) - 0.4, -0.6)
    label_rows(canvas.ax, range(len(labels)), labels)

    left, right = canvas.x(stays.start[shown]), canvas.x(stays.stop[shown])
    thread = stays.thread[shown]
    if len(shown) > MOST_SPANS or per_row > 1:
        levels = occupancy([(row, left, right)], len(labels), canvas.edges, len(canvas.bins()) - 1)
        for index, level in enumerate(levels):
            canvas.stack(index + 0.35, 0.7, [(_OCCUPIED, level / per_row)])
        return [f"Aggregated: {count(len(np.unique(thread)), 'thread')} made "
                f"{count(len(shown), 'stay')}, and each slice of {slice_size(canvas)} shows for "
                "how much of it a stack was occupied."]
    canvas.bars(left, right, row, 0.6, edgecolor=style.INK, linewidth=0.6,
                facecolor=_OCCUPANT_COLOURS[thread % len(_OCCUPANT_COLOURS)])
    for start, stop, y, occupant in zip(left, right, row, thread):
        canvas.note_along((process.label(occupant), f"#{occupant}"), start, stop, y, 0, 10,
                          color=style.INK)
    return []


def copies(canvas: Canvas) -> list[str]:
    """Bytes copied out, upwards, and back in, downwards: each copy, or the sum for each slice."""
    ax, selection = canvas.ax, canvas.selection
    moves = selection.where(Kind.COPY_OUT), selection.where(Kind.COPY_IN)
    if not any(map(len, moves)):
        return nothing_to_show(ax, "")
    summed = sum(map(len, moves)) > MOST_SPANS // 10
    for at, sign, word, colour in zip(moves, (1, -1), ("out", "in"),
                                      (style.RUNNING.colour, style.RUNNABLE.colour)):
        sizes = selection.process.records["b"][at].astype(float)
        how = {"color": colour, "label": f"copied {word}: {count(int(sizes.sum()), 'byte')}"}
        if summed:
            bins = canvas.bins()
            sums = np.histogram(canvas.x(at), len(bins) - 1, canvas.edges, weights=sizes)[0]
            ax.fill_between(bins, sign * np.append(sums, 0), step="post", linewidth=0, **how)
        else:
            ax.vlines(canvas.x(at), 0, sign * sizes, linewidth=4, **how)
    ax.axhline(0, color=style.FAINT, linewidth=0.6)
    ax.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    in_bytes = EngFormatter("B")
    ax.yaxis.set_major_formatter(lambda size, _: in_bytes(abs(size)))
    ax.set_ylabel("out\n\nin", rotation=0, ha="right", va="center", color=style.INK,
                  fontsize=canvas.type_size(11))
    return [f"Bytes are summed over each slice of {slice_size(canvas)}."] if summed else []
