"""Draws the user's text as text, in a font that has its characters."""

import shutil
import subprocess
from functools import cache
from typing import Any

from matplotlib import font_manager
from matplotlib.textpath import text_to_path

from weft.text import columns

BASE = "DejaVu Sans"  # Comes with matplotlib.


@cache
def family_with(character: str) -> str | None:
    """An installed font family that has `character`.

    Fontconfig is asked, because matplotlib's own list misses fonts installed after its first run.
    """
    if character.isascii() or font_manager.get_font(
            font_manager.findfont(BASE)).get_char_index(ord(character)):
        return BASE
    for family, path in _fallbacks.items():
        if font_manager.get_font(path).get_char_index(ord(character)):
            return family
    if not shutil.which("fc-list"):
        return None
    pattern = f":charset={ord(character):x}:outline=true:color=false"
    paths = subprocess.run(["fc-list", "--format=%{file}\\n", pattern],
                           capture_output=True, text=True).stdout.splitlines()
    if not paths:
        return None
    path = min(paths, key=lambda path: ("Bold" in path, "Serif" in path, path))
    font_manager.fontManager.addfont(path)
    name: str = font_manager.get_font(path).family_name
    _fallbacks[name] = path
    return name


_fallbacks: dict[str, str] = {}


@cache
def _advance(character: str) -> float:
    """In ems. Between two bars, so that the space on its sides counts."""
    if family_with(character) != BASE:
        return 0.6 * columns(character)
    font = font_manager.FontProperties(family=[BASE], size=1)
    wide, bare = (text_to_path.get_text_width_height_descent(text, font, False)[0]
                  for text in (f"|{character}|", "||"))
    return float(wide - bare)


def text_inches(text: str, points: float) -> float:
    """How wide `text` is, but for kerning. Laying it out would take longer than drawing it."""
    return max(sum(map(_advance, line)) for line in text.split("\n")) * points / 72


def literal(text: str) -> dict[str, Any]:
    """Properties for a matplotlib Text that show `text` as it is: `$x$` is not mathematics."""
    needed = {family for character in set(text) if (family := family_with(character))}
    return {"fontfamily": [BASE, *sorted(needed - {BASE})], "parse_math": False, "usetex": False}
