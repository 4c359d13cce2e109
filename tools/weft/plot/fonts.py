"""Draws the user's text as text, in a font that has its characters."""

import shutil
import subprocess
from functools import cache
from typing import Any

from matplotlib import font_manager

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


def literal(text: str) -> dict[str, Any]:
    """Properties for a matplotlib Text that show `text` as it is: `$x$` is not mathematics."""
    needed = {family for character in set(text) if (family := family_with(character))}
    return {"fontfamily": [BASE, *sorted(needed - {BASE})], "parse_math": False, "usetex": False}
