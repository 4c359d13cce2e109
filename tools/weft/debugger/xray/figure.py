"""One step of a recording as an SVG figure. The page shows these same figures."""

import textwrap
from html import escape

from weft.debugger.xray.recording import Panel, Recording, Register, Slot, Step
from weft.text import shorten

_INK, _FAINT, _RULE, _TOUCHED, _ALARM = "#1b1f24", "#6b747e", "#aab2bc", "#ffe08a", "#b3261e"
_PARTIES = (("#14427a", "#dcebfa"), ("#17663a", "#dcf3e3"), ("#6a1b9a", "#eee2f6"))  # Ink, fill.
_MONO = "'DejaVu Sans Mono',Menlo,Consolas,monospace"
_SANS = "'DejaVu Sans',Verdana,sans-serif"
_SIZE = 13
_STYLE = (f"text.mono{{font-family:{_MONO}}}text.bold{{font-weight:bold}}"
          "text.right{text-anchor:end}")

_WIDTH, _MARGIN, _ROW, _TOP = 1200, 14, 22, 150
_PANELS_X, _PANEL_WIDTH = 232, 484
_CELL_X, _CELL_WIDTH = 88, 150  # Within a panel.


def _text(x: float, y: float, content: str, size: int = _SIZE, fill: str = _INK, *,
          mono: bool = False, bold: bool = False, end: bool = False, fit: int = 999) -> str:
    """`fit` is in characters. What is cut off is still there as a tooltip."""
    shown = shorten(content, fit)
    classes = ("mono " * mono + "bold " * bold + "right" * end).strip()
    style = (f' font-size="{size}"' * (size != _SIZE) + f' fill="{fill}"' * (fill != _INK)
             + f' class="{classes}"' * bool(classes))
    tip = f"<title>{escape(content)}</title>" * (shown != content)
    return f'<text x="{x}" y="{y}"{style}>{escape(shown)}{tip}</text>' if content else ""


def _cell(x: int, y: int, value: str, fill: str, ink: str, marked: bool) -> str:
    outline = f'stroke="{_INK}" stroke-width="2"' if marked else f'stroke="{_RULE}"'
    inset = 1 if marked else 0
    return (f'<rect x="{x + inset}" y="{y + inset}" width="{_CELL_WIDTH - 2 * inset}" '
            f'height="{_ROW - 2 * inset}" fill="{fill}" {outline}/>'
            + _text(x + _CELL_WIDTH - 5, y + 16, value, 13, ink, mono=True, bold=marked, end=True))


def _register(y: int, register: Register) -> str:
    party = register["party"]
    ink, fill = (_INK, "white") if party is None else _PARTIES[party]
    marked = register["changed"] and register["name"] != "pc"
    return (_text(_MARGIN + 44, y + 16, register["name"], 13, ink, mono=True, bold=marked, end=True)
            + _cell(_MARGIN + 50, y, register["value"], _TOUCHED if marked else fill, _INK, marked))


def _slot(x: int, y: int, slot: Slot, party: int) -> str:
    ink, fill = (_FAINT, "white") if slot["free"] else _PARTIES[party]
    label_x = x + _CELL_X + _CELL_WIDTH + 6
    label = f'<tspan font-weight="bold" fill="{ink}">{escape(slot["label"])}</tspan> ' \
        if slot["label"] else ""
    note = shorten(slot["note"], 37 - len(slot["label"]) * 5 // 4)
    tip = escape(f"{slot['address']}: {slot['label']} {slot['note']}")
    return (f"<g><title>{tip}</title>"
            + _text(x + _CELL_X - 4, y + 15, "…" + slot["address"][2:][-5:], 11, _FAINT, mono=True,
                    end=True)
            + _cell(x + _CELL_X, y, slot["value"],
                    _TOUCHED if slot["touched"] == "written" else fill,
                    _FAINT if slot["free"] and not slot["touched"] else _INK, bool(slot["touched"]))
            + f'<text x="{label_x}" y="{y + 15}" font-size="12" fill="{_FAINT}">{label}'
            f"{escape(note)}</text></g>")


def _panel(x: int, panel: Panel, running: bool) -> str:
    ink = _PARTIES[panel["party"]][0]
    title = shorten(panel["title"], 28) + (": running" if running else "")
    parts = [_text(x + _CELL_X, _TOP - 8, title, 14, ink, bold=True)]
    parts += [_slot(x, _TOP + row * _ROW, slot, panel["party"])
              for row, slot in enumerate(panel["stack"])]
    y = _TOP + (len(panel["stack"]) + 1) * _ROW + 8
    parts.append(_text(x + _CELL_X, y - 6, panel["kept_title"], 12, ink, fit=46))
    parts += [_slot(x, y + row * _ROW, slot, panel["party"])
              for row, slot in enumerate(panel["kept"])]
    return "".join(parts)


def _arrow_position(step: Step) -> tuple[int, float] | None:
    if step["side"] is None:
        return None
    above = sum(int(slot["address"], 16) > int(step["sp"], 16)
                for slot in step["panels"][step["side"]]["stack"])
    beyond = int(step["sp"], 16) > int(step["panels"][step["side"]]["stack"][0]["address"], 16)
    return _PANELS_X + step["side"] * _PANEL_WIDTH, _TOP + (above - beyond + 0.5) * _ROW


def _arrow(position: tuple[int, float], ghost: bool) -> str:
    paint = f'fill="white" stroke="{_ALARM}" stroke-dasharray="3 2"' if ghost \
        else f'fill="{_ALARM}"'
    return (f'<g class="{"ghost" if ghost else "sp"}" transform="translate({position[0]} '
            f'{position[1]})"><path d="M0 -10h29l13 10l-13 10h-29z" {paint}/>'
            + _text(6, 4, "sp", 14, _ALARM if ghost else "white", mono=True, bold=True) + "</g>")


def _stack_pointer(step: Step, previous: Step) -> str:
    position, before = _arrow_position(step), _arrow_position(previous)
    ghost = _arrow(before, True) if before and "moved" in step["landmarks"] else ""
    if position:
        return ghost + _arrow(position, False)
    return ghost + _text(_WIDTH - _MARGIN, _TOP - 28, f"sp = {step['sp']} is on neither stack", 14,
                         _ALARM, bold=True, end=True)


def _height(recording: Recording) -> int:
    """The same for every step, so that nothing jumps."""
    rows = max(max(len(step["registers"]), len(panel["stack"]) + len(panel["kept"]) + 2)
               for step in recording["steps"] for panel in step["panels"])
    return _TOP + rows * _ROW + 6


def render(recording: Recording, number: int, faults: bool = True) -> str:
    """The machine after one step. The last step's figure also says what went wrong."""
    steps = recording["steps"]
    step, height = steps[number], _height(recording)
    caption = textwrap.wrap(step["caption"], 135, max_lines=2)
    parts = [
        _text(_MARGIN, 22, f"{recording['title']}, step {number} of {len(steps) - 1}", 13, _FAINT,
              fit=140),
        _text(_MARGIN, 52, step["instruction"] or "(entering the switch)", 20, mono=True, bold=True,
              fit=32),
        _text(420, 40, step["place"], 12, _FAINT, fit=90),
        _text(420, 56, step["source"], 13, mono=True, fit=96),
        *(_text(_MARGIN, 84 + 20 * row, line, 15) for row, line in enumerate(caption)),
        _text(_MARGIN + 50, _TOP - 8, "registers", 14, bold=True),
        *(_register(_TOP + row * _ROW, each) for row, each in enumerate(step["registers"])),
        *(_panel(_PANELS_X + side * _PANEL_WIDTH, panel, step["side"] == side)
          for side, panel in enumerate(step["panels"])),
        _stack_pointer(step, steps[max(number - 1, 0)])]
    for fault in recording["faults"] if faults and step is steps[-1] else []:
        for line in textwrap.wrap(fault, 130):
            height += _ROW
            parts.append(_text(_MARGIN, height - 8, line, 14, _ALARM))
    return (f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {height}" '
            f'width="{_WIDTH}" height="{height}" font-family="{_SANS}" font-size="{_SIZE}" '
            f'fill="{_INK}" role="img" aria-label="{escape(step["caption"])}">\n'
            f'<style>{_STYLE}</style><rect width="100%" height="100%" fill="white"/>\n'
            + "\n".join(filter(None, parts)) + "\n</svg>")
