"""The timeline in full: a lane for each thread, with every span, switch, wake and mark."""

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.path import Path

from weft import style
from weft.analysis import captions
from weft.analysis.axis import MOST_SPANS
from weft.analysis.deadlocked import deadlocked
from weft.analysis.findings import HOG
from weft.analysis.nesting import Nested, nested_holds
from weft.analysis.overdue import overdue
from weft.analysis.spans import Spans
from weft.plot.canvas import Canvas, label_rows, paint
from weft.plot.fonts import text_inches
from weft.text import count, duration, printable, shorten
from weft.trace.format import IDLE, Array, Cause, Kind, Preemption

_THINNEST_BAR = 0.035  # Inches. A run of a microsecond must show beside a wait of a second.
_IDLE_GAP = 0.3
_MOST_ACCESSES = 150
_PAPER = {"boxstyle": "square,pad=0.1", "facecolor": "white", "edgecolor": "none"}


def lay_out_rows(canvas: Canvas, labels: list[str], headroom: float = 0) -> Array:
    """Set up the y axis, with the idle thread's row apart. Returns the middle of each row."""
    middles = np.arange(len(labels), dtype=float)
    if canvas.selection.threads[0] == IDLE:
        middles[1:] += _IDLE_GAP
        canvas.ax.axhspan(-0.55, 0.5, color=style.BAND, linewidth=0, zorder=0)
    canvas.ax.set_ylim(middles[-1] + 0.55, -0.55 - headroom)
    label_rows(canvas.ax, middles, labels)
    return middles


class Lanes:
    """Draws one selection. Text is placed in order of importance, while there is room."""

    def __init__(self, canvas: Canvas) -> None:
        self.canvas, self.ax, self.selection = canvas, canvas.ax, canvas.selection
        self.process = self.selection.process
        labels = [self.process.label(thread) for thread in self.selection.threads]
        height = self.ax.bbox.height / self.ax.figure.dpi
        self.middles = lay_out_rows(canvas, labels, 0.25 * canvas.zoom * len(labels) / height)
        self.lane_inches: float = height / abs(np.diff(self.ax.get_ylim())[0])
        self.points = 10 if self.lane_inches > 0.5 else 8
        self.digits = 3 if self.process.file.virtual_clock else 2  # Real times are not exact.
        self.stuck = deadlocked(self.selection)
        self.overdue, self.lateness = overdue(self.selection)

    def draw(self) -> list[str]:
        """Returns remarks on what had to be left out."""
        self.ax.hlines(self.middles, *self.canvas.edges, color=style.RULE, linewidth=0.5, zorder=1)
        self._deadlock()
        self._spans()
        self._overdue()
        self._preemptions()
        self._wakes()
        self._switches()
        nested = nested_holds(self.selection, MOST_SPANS)
        remarks = self._marks(above=len(nested.holds) > 0)
        self._holds(nested)
        self._span_labels()
        if nested.left_out:
            remarks.append(f"The {nested.left_out:,} shortest holds on locks are not drawn.")
        return remarks

    def _deadlock(self) -> None:
        if self.stuck:
            end = self.canvas.x(np.array([self.selection.stop]))[0]
            self.ax.axvspan(end, self.canvas.edges[1], color=style.ALARM_PAPER, linewidth=0,
                            zorder=0.5)
            self.canvas.note("deadlock", (end + self.canvas.edges[1]) / 2, self.ax.get_ylim()[1],
                             [(0, -0.12 * self.canvas.zoom)], 11, color=style.WAKE)

    def _y(self, threads: Array) -> Array:
        """The middle of each thread's lane; not a number for a thread that has none."""
        shown = self.selection.threads
        row = shown.searchsorted(threads).clip(max=len(shown) - 1)
        return np.where(shown[row] == threads, self.middles[row], np.nan)

    def _right(self, threads: Array, stops: Array) -> Array:
        """Where spans or holds end. Those of a deadlock go on for ever."""
        return np.where(np.isin(threads, self.stuck) & (stops >= self.selection.stop),
                        self.canvas.edges[1], self.canvas.x(stops))

    def _placed_spans(self) -> tuple[Spans, Array, Array, Array]:
        spans = self.selection.spans
        return (spans, self.canvas.x(spans.start), self._right(spans.thread, spans.stop),
                self._y(spans.thread))

    def _spans(self) -> None:
        spans, left, right, y = self._placed_spans()
        for index, look in enumerate(style.LOOKS):
            drawn = style.LOOK_OF[spans.state] == index
            if look is style.RUNNING:
                right = np.where(drawn, np.maximum(
                    right, left + _THINNEST_BAR / self.canvas.inches_per_x), right)
            drawn &= right > left
            if drawn.any():
                how = paint(look) | {"zorder": 4 if look is style.RUNNING else 2}
                if look is style.RUNNABLE and not self.process.has_scheduler:
                    how["label"] = "switched out"
                self.canvas.bars(left[drawn], right[drawn], y[drawn], look.height, **how)

    def _overdue(self) -> None:
        """A red bar over the part of a wait that came after its deadline."""
        if self.canvas.measure != "time" or not len(self.overdue):
            return
        spans = self.selection.spans[self.overdue]
        left = np.maximum(self.process.time[spans.stop] - self.lateness, self.canvas.edges[0])
        right = np.maximum(self.canvas.x(spans.stop), left)
        self.canvas.bars(left, right, self._y(spans.thread), style.PARKED.height, zorder=2.5,
                         facecolor=style.WAKE, linewidth=0, label="overdue")

    def _links(self, x: Array, from_y: Array, to_y: Array, **how: object) -> None:
        lines = np.column_stack((x, from_y, x, to_y)).reshape(-1, 2, 2)
        if len(lines):
            self.ax.add_collection(LineCollection(lines, **how), autolim=False)

    def _switches(self) -> None:
        first, stop = self.selection.first, self.selection.stop
        at = first + np.flatnonzero(self.process.kind[first:stop] == Kind.SWITCH)
        records = self.process.records[at]
        from_y, to_y = self._y(records["thread"]), self._y(records["a"])
        seen = ~(np.isnan(from_y) & np.isnan(to_y))
        x, both = self.canvas.x(at[seen]), ~np.isnan(from_y + to_y)
        self._links(self.canvas.x(at[both]), from_y[both], to_y[both], color=style.RUNNING.colour,
                    linewidth=0.8 if len(at) < 150 else 0.3, alpha=0.7, zorder=3, label="switch")
        points, zoom = self.canvas.type_size(9), self.canvas.zoom
        if not len(x) or len(x) * text_inches(str(records["b"][-1]), points) > self.canvas.inches:
            return
        top = self.ax.get_ylim()[1]
        self.ax.annotate("switch", (0, 1), (-4, -7 * zoom), xycoords="axes fraction", ha="right",
                         va="center_baseline", textcoords="offset points", fontsize=points,
                         color=style.FAINT)
        numbered = np.array([self.canvas.note(str(number), place, top, [(0, -0.1 * zoom)], 9,
                                              color=style.FAINT)
                             for place, number in zip(x, records["b"][seen])])
        self._links(x[numbered], np.full(numbered.sum(), top + 0.2 * zoom / self.lane_inches),
                    np.fmin(from_y, to_y)[seen][numbered], color=style.RULE, linewidth=0.6,
                    zorder=1)

    def _wakes(self) -> None:
        at = self.selection.where(Kind.WAKE)
        records = self.process.records[at]
        x, from_y, to_y = self.canvas.x(at), self._y(records["a"]), self._y(records["thread"])
        # A waker that has no lane is drawn as coming from just above.
        from_y = np.where(np.isnan(from_y) | (from_y == to_y), to_y - 0.6, from_y)
        down = np.sign(to_y - from_y)
        tip = to_y - down * style.RUNNABLE.height / 2
        bold = len(at) < 80
        self._links(x, from_y, tip - down * 0.04 / self.lane_inches, color=style.WAKE,
                    linewidth=(1.5 if bold else 0.5) * self.canvas.zoom, zorder=5, label="wakes")
        for way in (1, -1):
            head = Path([(0, 0), (-0.4, way), (0.4, way), (0, 0)], closed=True)
            self.ax.plot(x[down == way], tip[down == way], linestyle="", marker=head, zorder=5,
                         markersize=(15 if bold else 8) * self.canvas.zoom, color=style.WAKE,
                         markeredgewidth=0, clip_on=False)
        self.canvas.keep_clear(x, from_y, tip, (0.05 if bold else 0.025) * self.canvas.zoom)
        if not bold or self.lane_inches < 0.35 * self.canvas.zoom:
            return
        up = self._clear(style.RUNNING.height)
        for place, y, way, cause, descriptor in zip(x, to_y, down, records["detail"], records["b"]):
            text = {Cause.DESCRIPTOR: f"fd {descriptor} ready", Cause.TIMER: "timer",
                    Cause.INTERRUPT: "interrupt"}.get(cause)
            if text:
                aside = self._half_width(text, -1) + 0.08 * self.canvas.zoom
                self.canvas.note(text, place, y, [(-aside, way * up), (aside, way * up)],
                                 self.points - 1, color=style.WAKE, bbox=_PAPER)

    def _half_width(self, text: str, larger: int = 0) -> float:
        return text_inches(text, self.canvas.type_size(self.points + larger)) / 2

    def _clear(self, height: float) -> float:
        """Inches from the middle of a bar of this height to that of a line of text beside it."""
        return height / 2 * self.lane_inches + self.canvas.type_size(self.points) / 72 * 0.68

    def _preemptions(self) -> None:
        at = self.selection.where(Kind.PREEMPT)
        records, room = self.process.records[at], self.canvas.inches * 50 / max(len(at), 1)
        # A schedule's few preemptions are what its picture is about.
        points = 12 if (records["detail"] == Preemption.SCHEDULE).any() else 8
        size = max(min(points * self.canvas.zoom, self.lane_inches * 22, room), 3)
        x = self.canvas.x(at)
        y = self._y(records["thread"]) - style.RUNNING.height / 2 - size / 144 / self.lane_inches
        self.canvas.keep_clear(x, y, y, size / 144)
        for why, (label, fill) in style.PREEMPTIONS.items():
            if (chosen := records["detail"] == why).any():
                self.ax.plot(x[chosen], y[chosen], linestyle="", marker="v", markersize=size,
                             color=style.FILLS[fill], markeredgecolor=style.INK,
                             markeredgewidth=size / 8, zorder=6, label=label, clip_on=False)

    def _marks(self, above: bool) -> list[str]:
        """The program's own marks, and the loads and stores that its threads compete in."""
        marks = self.selection.where(Kind.MARK)
        accesses, total = captions.contested_accesses(self.selection, _MOST_ACCESSES)
        labels = {at: shorten(printable(self.process.text(at)), 36) for at in marks[:MOST_SPANS]}
        self._dots(list(labels), "mark", "D", "white")
        for is_store, name, fill in ((False, "load", "white"), (True, "store", style.MARK)):
            self._dots([each.position for each in accesses if each.is_store == is_store], name,
                       "o", fill)
        labels |= {each.position: shorten(captions.of_access(each), 36)
                   for each in sorted(accesses, key=lambda each: not each.is_store)}

        at, clear = np.array(list(labels), np.int64), self._clear(style.RUNNING.height)
        unlabelled = len(marks) + len(accesses)
        for text, x, y in zip(labels.values(), self.canvas.x(at),
                              self._y(self.process.records["thread"][at])):
            reach = self._half_width(text) + 0.09 * self.canvas.zoom
            offsets = [(reach * side, up) for side in (0, -0.4, 0.4, -0.7, 0.7, -1, 1)
                       for up in ((clear, -clear) if above else (-clear, clear))]
            unlabelled -= self.canvas.note(text, x, y, offsets, self.points, color=style.MARK,
                                           bbox=_PAPER)
        what = count(unlabelled, "access" if accesses and not len(marks) else "mark")
        return ([f"No room to label {what}."] * bool(unlabelled)
                + [f"Choose --from and --to to see some of the {total:,} loads and stores of "
                   "shared memory."] * (total > len(accesses)))

    def _dots(self, positions: list[int], label: str, shape: str, fill: str) -> None:
        if not positions:
            return
        at, size = np.array(positions), min(6.5 * self.canvas.zoom, self.lane_inches * 14)
        x, y = self.canvas.x(at), self._y(self.process.records["thread"][at])
        self.ax.plot(x, y, linestyle="", marker=shape, markersize=size, color=fill, zorder=6,
                     markeredgecolor=style.MARK if fill == "white" else "white", label=label,
                     markeredgewidth=size / 5, clip_on=False)
        self.canvas.keep_clear(x, y, y, size / 144)

    def _holds(self, nested: Nested) -> None:
        """A bracket under a thread for as long as it holds a lock; a second lock's goes lower."""
        holds, points = nested.holds, self.points - 1
        left, right = self.canvas.x(holds.start), self._right(holds.thread, holds.stop)
        if not (drawn := right > left).any():
            return
        line = self.canvas.type_size(points) / 72 * 1.15 / self.lane_inches
        step = min(line, (1 - style.RUNNING.height) / 1.5 / (nested.level[drawn].max() + 0.6))
        edge = self._y(holds.thread) + style.RUNNING.height / 2
        y = edge + step * (nested.level + 0.6)
        released = holds.stop < len(self.process)
        corners = np.column_stack((left, edge, left, y, right, y, right,
                                   np.where(released, edge, y)))[drawn]
        self.ax.add_collection(LineCollection(
            corners.reshape(-1, 4, 2), color=style.HOLD, linewidth=1.2 * self.canvas.zoom, zorder=4,
            label="holds a lock", clip_on=False), autolim=False)
        lasted = self.process.durations(holds)
        for index in np.argsort(left - right, kind="stable")[:100 if step > 0.8 * line else 0]:
            timed = bool(released[index] and lasted[index])
            times = [f", {duration(lasted[index], self.digits)}"] * timed
            what, brief = nested.what[index], captions.brief(nested.what[index])
            texts = [words + time for time in (*times, "")
                     for words in (f"holds {what}", f"holds {brief}", brief)]
            self.canvas.note_along(texts, left[index], right[index], y[index], 0, points,
                                   color=style.HOLD, bbox=_PAPER)

    def _span_labels(self) -> None:
        spans, left, right, y = self._placed_spans()
        lasted, points = self.process.durations(spans), self.points - 1
        late = dict(zip(self.overdue.tolist(), self.lateness.tolist()))
        for index in np.lexsort((-lasted, left - right))[:200]:
            state, place = int(spans.state[index]), (left[index], right[index], y[index])
            look = style.LOOKS[style.LOOK_OF[state]]
            if look in (style.RUNNING, style.RUNNABLE):
                least = 1 if self.selection.has_work else HOG
                if lasted[index] >= least and self._holds_text(look):
                    self.canvas.note_along([duration(lasted[index])], *place, 0, points,
                                           color=look.ink)
                continue
            what = self.process.activity(state, spans.event[index])
            ended = spans.stop[index] < len(self.process) and lasted[index] > 0
            times = [f", {duration(lasted[index], self.digits)}"] * bool(ended)
            if index in late:
                times[:0] = [f"{time}, {duration(late[index], self.digits)} overdue"
                             for time in (*times, "")]
            texts = list(dict.fromkeys(words + time for time in (*times, "")
                                       for words in (what, captions.brief(what))))
            if not self.canvas.note_along(texts, *place, 0, points, color=style.INK, bbox=_PAPER) \
                    and look is style.IN_THE_OS and self.lane_inches > 0.35 * self.canvas.zoom:
                # On the event axis its bar is one event wide, so the label goes above it.
                any(self.canvas.note(text, (left[index] + right[index]) / 2, y[index],
                                     [(0, self._clear(style.RUNNING.height))], points,
                                     color=style.INK) for text in texts)

    def _holds_text(self, look: style.Look) -> bool:
        return bool(look.height * self.lane_inches * 72 > self.canvas.type_size(self.points - 1))
