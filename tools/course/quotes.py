"""The text that a `quote` comment stands for."""

import re
import shlex
import textwrap
from pathlib import Path

from course import symbols
from course.step import ROOT
from weft.errors import WeftError

MAKES_NO_CODE = re.compile(r"\s*\.(cfi_\w+|globl|type|size|p2align)\b")


def quote(request: str, folder: Path) -> list[str]:
    """The lines for `FILE [SYMBOL...] [from=TEXT] [to=TEXT]`."""
    try:
        file, *words = shlex.split(request)
    except ValueError as error:
        raise WeftError(f"cannot read the quote '{request}': {error}") from error
    path = folder / file if (folder / file).is_file() else ROOT / file
    if not path.is_file():
        raise WeftError(f"there is no file {file} to quote")
    limits = dict(word.split("=", 1) for word in words if word.startswith(("from=", "to=")))
    names = [word for word in words if not word.startswith(("from=", "to="))]

    source = symbols.read_source(path).rstrip("\n").split("\n")
    lines = symbol_lines(path, source, names) if names else source
    if "from" in limits:
        lines = lines[first_holding(lines, limits["from"]):]
    if "to" in limits:
        lines = lines[:first_holding(lines, limits["to"]) + 1]
    if symbols.is_assembly(path):
        lines = [line for line in lines if not MAKES_NO_CODE.match(line)]
    return textwrap.dedent("\n".join(lines)).split("\n")


def symbol_lines(path: Path, source: list[str], names: list[str]) -> list[str]:
    """The symbols in turn, with a blank line between any that do not touch in the source."""
    lines: list[str] = []
    end = 0
    for symbol in (symbols.find(path, name) for name in names):
        if lines and symbol.comment != end:
            lines.append("")
        lines += source[symbol.comment:symbol.end]
        end = symbol.end
    return lines


def first_holding(lines: list[str], text: str) -> int:
    """The index of the first line with `text` in it."""
    for index, line in enumerate(lines):
        if text in line:
            return index
    raise WeftError(f"no quoted line holds '{text}'")
