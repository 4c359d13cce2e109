"""What a finding is, and the phrases that its evidence is made of."""

from dataclasses import dataclass

from weft.analysis.causes import NONE
from weft.analysis.process import Process
from weft.analysis.standing import Standing
from weft.text import duration, place, printable
from weft.trace.format import Kind

EXAMPLES = 5  # How many cases of a fault are spelled out.
_OS_STATES = {"R": "computing", "S": "blocked in a system call", "D": "blocked on a disk",
              "T": "stopped by a signal", "t": "stopped by a debugger"}


@dataclass(frozen=True)
class Finding:
    """docs/report.md lists the kinds."""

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


def wait_place(process: Process, position: int) -> str:
    """As at_line, but ' at server.cpp:12 in flush' for a thread that has only a line for a name."""
    site = process.site(position)
    return f" at {place(site, process.function(position))}" * bool(site)


def taken(process: Process, position: int) -> str:
    """'; it took it at server.cpp:12', about the hold that begins at `position`, or ''."""
    site = process.taken_at(position)
    return f"; it took it at {printable(site)}" * bool(site)


def moment(process: Process, position: int) -> str:
    """'event 12 (1.5 ms)'."""
    return f"event {process.first + int(position)} ({duration(process.time[position])})"


def since(process: Process, position: int) -> str:
    """The `moment` at which a wait or a hold began, unless a wrapped trace has lost it."""
    if process.first and (position == 0 or process.kind[position] == Kind.PRESENT):
        return f"before {moment(process, 0)}"
    return moment(process, position) + " or earlier" * bool(process.kind[position] == Kind.OWNER)


def lasted(standing: Standing, length: int, stop: int) -> str:
    """'for 2 s', about a wait or a hold that may not be over."""
    if stop <= standing.position:
        return f"for {duration(length)}"
    if standing.is_live:
        return f"for {duration(length)} so far"
    if standing.fate == "killed" and standing.unseen > length:
        seen = f"for over {duration(length)}, " if length > 100_000_000 else ""
        return f"{seen}until the program was killed"
    return f"for the last {duration(length)}"


def linux_says(state: str) -> list[str]:
    """What the letter from `TraceFile.os_state` means, if anything."""
    return [f"Linux says that it is {_OS_STATES[state]}"] if state in _OS_STATES else []


def some(lines: list[str], total: int) -> list[str]:
    """`lines`, and how many of `total` they leave out."""
    return lines + [f"and {total - len(lines):,} more"] * (total > len(lines))
