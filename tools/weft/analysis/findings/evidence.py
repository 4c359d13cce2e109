"""What a finding is, and the phrases that its evidence is made of."""

from dataclasses import dataclass

from weft.analysis.causes import NONE
from weft.analysis.process import Process
from weft.text import duration, printable

EXAMPLES = 5  # How many cases of a fault are spelled out.


@dataclass(frozen=True)
class Finding:
    """`kind` is "hog", "deadlock", "contended-mutex" or "never-joined"."""

    kind: str
    summary: str
    evidence: list[str]
    advice: str
    threads: list[int]
    events: list[int]  # Event numbers to look at.


def at_line(process: Process, position: int) -> str:
    """' at server.cpp:12', or ''."""
    site = process.site(position) if position != NONE else ""
    return f" at {printable(site)}" if site else ""


def moment(process: Process, position: int) -> str:
    """'event 12 (1.5 ms)'."""
    return f"event {process.first + int(position)} ({duration(process.time[position])})"


def some(lines: list[str], total: int) -> list[str]:
    """`lines`, and how many of `total` they leave out."""
    return lines + [f"and {total - len(lines):,} more"] * (total > len(lines))
