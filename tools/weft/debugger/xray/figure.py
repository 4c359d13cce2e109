"""One step of a recording in SVG: the registers and the two stacks, each a drawing of its own.

A figure puts them side by side under a heading. The page arranges them to suit the screen.
"""

import re
import textwrap
from html import escape

from weft.debugger.xray.recording import Panel, Recording, Register, Slot, Step
from weft.text import shorten

# For each class, its colour in the light and in the dark. A party has an ink and a paper.
_COLOURS = {
    "ink": ("#1b1f24", "#e6e9ed"), "paper": ("#ffffff", "#14171b"), "faint": ("#59636e", "#9aa5b1"),
    "written": ("#ffe08a", "#6b5200"), "alarm": ("#b3261e", "#ff8a80"),
    "ink0": ("#14427a", "#8fc1ff"), "paper0": ("#dcebfa", "#173150"),
    "ink1": ("#17663a", "#7fdba3"), "paper1": ("#dcf3e3", "#153a24"),
    "ink2": ("#6a1b9a", "#d7a8f5"), "paper2": ("#eee2f6", "#3a2050")}


def _fills(theme: int) -> str:
    return ("".join(f"svg .{name}{{fill:{pair[theme]}}}" for name, pair in _COLOURS.items())
            + f"svg .marked{{stroke:{_COLOURS['ink'][theme]};stroke-width:2}}"
            + f"svg .ghost path{{stroke:{_COLOURS['alarm'][theme]};stroke-dasharray:3 2}}")


STYLE = ("svg text{font-family:'DejaVu Sans',Verdana,sans-serif}"
         "svg .mono{font-family:'DejaVu Sans Mono',Menlo,Consolas,monospace}"
         "svg .bold{font-weight:bold}svg .right{text-anchor:end}svg .cell{stroke:#8d99a6}"
         f"{_fills(0)}@media(prefers-color-scheme:dark){{{_fills(1)}}}")

_WIDTHS = (212, 420, 420)  # Of the three drawings.
_HEIGHT, _TITLE = 500, 28  # What a projector has room for, and how much of it a title takes.
_CELL_X, _CELL_WIDTH = 96, 146  # Within a panel.
_LOWEST_ROW = 24
_MARGIN, _HEADING = 10, 132


def _text(x: float, y: float, content: str, size: int, classes: str = "ink", fit: int = 999) -> str:
    """`y` is its middle, and `fit` is in characters. What is cut off is there as a tooltip."""
    shown = shorten(content, fit)
    tip = f"<title>{escape(content)}</title>" * (shown != content)
    return (f'<text x="{x:g}" y="{y + size * 0.35:.0f}" font-size="{size}" class="{classes}">'
            f"{escape(shown)}{tip}</text>") * bool(content)


class _Drawings:
    """Rows are as tall as the recording allows, and the same in every step, so nothing jumps."""

    def __init__(self, recording: Recording, number: int) -> None:
        steps = recording["steps"]
        self.step, self.previous = steps[number], steps[max(number - 1, 0)]
        rows = max(max(len(step["registers"]), len(panel["stack"]) + len(panel["kept"]) + 1)
                   for step in steps for panel in step["panels"])
        room = _HEIGHT - _TITLE - 26 * min(len(recording["faults"]), 2)  # The page lists those.
        self.row = max(min(room // rows, 42), _LOWEST_ROW)
        self.height = _TITLE + rows * self.row + 2

    def all(self) -> list[str]:
        """The registers, and then each side's memory."""
        registers = _text(60, 12, "registers", 17, "ink bold") + "".join(
            self.register(self._middle(row), each)
            for row, each in enumerate(self.step["registers"]))
        return [registers, *(self._panel(panel, side) + self._stack_pointer(side)
                             for side, panel in enumerate(self.step["panels"]))]

    def _middle(self, row: int) -> float:
        return _TITLE + (row + 0.5) * self.row

    def _cell(self, x: int, y: float, value: str, paper: str, ink: str, marked: bool) -> str:
        size = 16 if len(value) <= 14 else 14 if len(value) <= 16 else 13
        return (f'<rect x="{x + marked}" y="{y - self.row / 2 + marked:g}" '
                f'width="{_CELL_WIDTH - 2 * marked}" height="{self.row - 2 * marked}" '
                f'class="{paper} {"marked" if marked else "cell"}"/>'
                + _text(x + _CELL_WIDTH - 4, y, value, size, f"{ink} mono right{' bold' * marked}"))

    def register(self, y: float, register: Register) -> str:
        """One, with its middle at `y`."""
        party, marked = "" if register["party"] is None else register["party"], register["written"]
        return (_text(54, y, register["name"], 16, f"ink{party} mono right{' bold' * marked}")
                + self._cell(60, y, register["value"], "written" if marked else f"paper{party}",
                             "ink", marked))

    def _slot(self, y: float, slot: Slot, party: int) -> str:
        ink, paper = ("faint", "paper") if slot["free"] else (f"ink{party}", f"paper{party}")
        label, x = slot["label"], _CELL_X + _CELL_WIDTH + 6
        note = re.sub(r"^in the |\+\d+(?=,)", "", slot["note"])  # The tooltip has it all.
        if self.row >= 32:
            lines = [(label, 16, f"{ink} bold")] * bool(label) + [
                (line, 14, "faint") for line in ([note] if label else textwrap.wrap(note, 22)[:2])
                if line]
        else:
            lines = [(label, 16, f"{ink} bold") if label else (note, 14, "faint")]
        tip = escape(f"{slot['address']}: {label} {slot['note']}")
        return (f"<g><title>{tip}</title>"
                + _text(_CELL_X - 4, y, "…" + slot["address"][2:][-5:], 14, "faint mono right")
                + self._cell(_CELL_X, y, slot["value"],
                             "written" if slot["touched"] == "written" else paper,
                             "faint" if slot["free"] and not slot["touched"] else "ink",
                             bool(slot["touched"]))
                + "".join(_text(x, y + 16 * index - 8 * (len(lines) - 1), *line, fit=23)
                          for index, line in enumerate(lines)) + "</g>")

    def _panel(self, panel: Panel, side: int) -> str:
        ink, gap = f"ink{panel['party']}", len(panel["stack"])
        title = shorten(panel["title"], 22) + ": running" * (self.step["side"] == side)
        rows = [*enumerate(panel["stack"]), *enumerate(panel["kept"], gap + 1)]
        return (_text(_CELL_X, 12, title, 17, f"{ink} bold")
                + _text(_CELL_X, self._middle(gap) + self.row / 2 - 12, panel["kept_title"], 15,
                        ink, fit=38)
                + "".join(self._slot(self._middle(row), slot, panel["party"])
                          for row, slot in rows))

    def _arrow(self, step: Step, side: int, ghost: bool) -> str:
        if step["side"] != side:
            return ""
        addresses = [int(slot["address"], 16) for slot in step["panels"][side]["stack"]]
        sp = int(step["sp"], 16)
        y = self._middle(sum(address > sp for address in addresses) - (sp > addresses[0]))
        inside, letters = ("paper", "alarm") if ghost else ("alarm", "paper")
        return (f'<g class="{"ghost" if ghost else "sp"}">'
                f'<path d="M1 {y - 12:g}h27l12 12l-12 12h-27z" class="{inside}"/>'
                + _text(5, y - 2, "sp", 17, f"{letters} mono bold") + "</g>")

    def _stack_pointer(self, side: int) -> str:
        ghost = self._arrow(self.previous, side, True) * ("moved" in self.step["landmarks"])
        return ghost + self._arrow(self.step, side, False)


def caption(step: Step) -> str:
    """The step's sentence, and where the stack pointer is if no arrow shows it."""
    return step["caption"] + f" sp = {step['sp']} is on neither stack." * (step["side"] is None)


def drawings(recording: Recording, number: int) -> str:
    """The three of one step, for a page that has STYLE."""
    parts = _Drawings(recording, number)
    return "".join(f'<svg viewBox="0 0 {width} {parts.height}">{part}</svg>'
                   for width, part in zip(_WIDTHS, parts.all()))


def loose_registers(recording: Recording, number: int) -> str:
    """A small drawing of each register, for a page that is too narrow for their column."""
    parts = _Drawings(recording, number)
    parts.row = _LOWEST_ROW
    return "".join(f'<svg viewBox="0 0 {_WIDTHS[0]} {parts.row}">'
                   f"{parts.register(parts.row / 2, each)}</svg>"
                   for each in parts.step["registers"])


def render(recording: Recording, number: int) -> str:
    """A whole figure of the machine after one step. The last one also says what went wrong."""
    steps, drawn = recording["steps"], _Drawings(recording, number)
    step, width, height = steps[number], sum(_WIDTHS) + 2 * _MARGIN, _HEADING + drawn.height + 6
    parts = [
        _text(_MARGIN, 18, f"{recording['title']}, step {number} of {len(steps) - 1}", 15, "faint",
              fit=110),
        _text(_MARGIN, 50, step["instruction"] or "(entering the switch)", 22, "ink mono bold",
              fit=24),
        _text(340, 40, step["place"], 14, "faint", fit=80),
        _text(340, 59, step["source"], 14, "ink mono", fit=85),
        *(_text(_MARGIN, 88 + 22 * row, line, 17)
          for row, line in enumerate(textwrap.wrap(caption(step), 110, max_lines=2))),
        *(f'<g transform="translate({_MARGIN + sum(_WIDTHS[:index])} {_HEADING})">{part}</g>'
          for index, part in enumerate(drawn.all()))]
    for fault in recording["faults"] if step is steps[-1] else []:
        for line in textwrap.wrap(fault, 115):
            height += 24
            parts.append(_text(_MARGIN, height - 16, line, 16, "alarm"))
    return (f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
            f'width="{width}" height="{height}" role="img" aria-label="{escape(step["caption"])}">'
            f'\n<style>{STYLE}</style><rect width="100%" height="100%" class="paper"/>\n'
            + "\n".join(filter(None, parts)) + "\n</svg>")
