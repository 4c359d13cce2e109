"""Splits a transcript into commands and outputs, and says whether an output is still true."""

import re
from dataclasses import dataclass, field

from weft.errors import WeftError

SHELL, GDB = "$ ", "(gdb) "

# What depends on the machine, the compiler or the run, and what stands for it in a comparison.
INCIDENTAL = [
    (r"\b0x[0-9a-f]{4,} in ", ""),  # gdb adds this when it is in the middle of a line
    (r"\b0x[0-9a-f]{4,}\b", "ADDRESS"),
    (r"\+\d+>", "+OFFSET>"),
    (r"(\.(?:[ch]pp|[chS]):|\bline )\d+", r"\1LINE"),
    (r"^\d+(?= {3,})", "LINE"),  # gdb's source listing
    (r"(\b(?:pid|process|LWP|port) |127\.0\.0\.1:|\[::1\]:|localhost:)\d+", r"\1NUMBER"),
]
TIME = (r"\d[\d.,]* ?(?:ns|us|µs|ms|s)\b", "TIME")
NUMBER = (r"-?\d+(?:[.,]\d+)*", "NUMBER")


@dataclass
class Exchange:
    """A line that was typed, with its prompt, and what came back."""

    typed: str
    output: list[str] = field(default_factory=list)


def exchanges(lines: list[str]) -> list[Exchange]:
    """The commands of a fence."""
    if not lines or not lines[0].startswith((SHELL, GDB)):
        raise WeftError(f"a transcript starts with '{SHELL}' or '{GDB}' and a command")
    found: list[Exchange] = []
    for line in lines:
        if line.startswith((SHELL, GDB)):
            found.append(Exchange(line))
        else:
            found[-1].output.append(line)
    return found


def essence(lines: list[str], options: set[str]) -> str:
    """The text without all that may differ from run to run."""
    text = "\n".join(lines)
    masks = INCIDENTAL + [TIME] * ("exact" not in options) + [NUMBER] * ("loose" in options)
    for pattern, mask in masks:
        text = re.sub(pattern, mask, text, flags=re.MULTILINE)
    return " ".join(text.split())


def agrees(shown: list[str], actual: list[str], options: set[str]) -> bool:
    """Whether the lesson's output is true of a run. In `shown`, `...` stands for anything."""
    pieces = [re.escape(piece.strip()) for piece in essence(shown, options).split("...")]
    return re.fullmatch(".*?".join(pieces), essence(actual, options)) is not None
