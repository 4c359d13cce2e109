"""The text that a `quote` comment stands for."""

import re
import shlex
import textwrap
from dataclasses import dataclass
from pathlib import Path

from course import symbols
from course.step import ROOT
from weft.errors import WeftError

MAKES_NO_CODE = re.compile(r"\s*\.(cfi_\w+|globl|type|size|p2align)\b")


@dataclass(frozen=True)
class Passage:
    """The lines of a file that a quote shows."""

    path: Path
    source: list[str]
    runs: list[range]  # indices into `source`, one range for each stretch with no gap in it
    part_of: list[str]  # the symbols that it is cut from, unless it shows them whole


def locate(request: str, folder: Path) -> Passage:
    """The passage for `FILE [SYMBOL...] [from=TEXT] [to=TEXT]`."""
    try:
        file, *words = shlex.split(request)
    except ValueError as error:
        raise WeftError(f"cannot read the quote '{request}': {error}") from error
    path = folder / file if (folder / file).is_file() else ROOT / file
    if not path.is_file():
        raise WeftError(f"there is no file {file} to quote")
    limits = dict(word.split("=", 1) for word in words if word.startswith(("from=", "to=")))
    found = [symbols.find(path, word) for word in words if not word.startswith(("from=", "to="))]

    source = symbols.read_source(path).rstrip("\n").split("\n")
    chosen = ([index for symbol in found for index in range(symbol.comment, symbol.end)]
              or list(range(len(source))))
    if "from" in limits:
        chosen = chosen[first_holding([source[index] for index in chosen], limits["from"]):]
    if "to" in limits:
        chosen = chosen[:first_holding([source[index] for index in chosen], limits["to"]) + 1]
    runs: list[range] = []
    for index in chosen:
        start = runs.pop().start if runs and runs[-1].stop == index else index
        runs.append(range(start, index + 1))
    return Passage(path, source, runs, [symbol.name for symbol in found if limits])


def quote(request: str, folder: Path) -> list[str]:
    """The lines of that passage, with a blank one for each gap."""
    passage = locate(request, folder)
    lines = [line for run in passage.runs for line in ("", *passage.source[run.start:run.stop])][1:]
    if symbols.is_assembly(passage.path):
        lines = [line for line in lines if not MAKES_NO_CODE.match(line)]
    return textwrap.dedent("\n".join(lines)).split("\n")


def first_holding(lines: list[str], text: str) -> int:
    """The index of the first line with `text` in it."""
    for index, line in enumerate(lines):
        if text in line:
            return index
    raise WeftError(f"no quoted line holds '{text}'")
