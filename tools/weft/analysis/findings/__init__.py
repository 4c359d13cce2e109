"""Faults that a trace gives away, each with its evidence. A healthy trace has none."""

from weft.analysis.findings.contention import contended_locks, long_holds
from weft.analysis.findings.crashes import crashes
from weft.analysis.findings.deadlock import deadlocks
from weft.analysis.findings.delays import delays, stopped_now
from weft.analysis.findings.evidence import Finding
from weft.analysis.findings.hogs import hogs, short_blocking_calls, unfinished_run
from weft.analysis.findings.inquiry import HOG, STUCK, Inquiry
from weft.analysis.findings.spinning import retriers, spinners
from weft.analysis.findings.unfairness import inversions, starvation
from weft.analysis.findings.writes import blocked_writes
from weft.analysis.findings.zombies import never_joined
from weft.analysis.selection import Selection

__all__ = ["HOG", "STUCK", "Finding", "Inquiry", "examine", "find"]

_CHECKS = (crashes, deadlocks, retriers, spinners, unfinished_run, stopped_now, hogs,
           short_blocking_calls, inversions, long_holds, blocked_writes, starvation, delays,
           contended_locks, never_joined)


def examine(inquiry: Inquiry) -> list[Finding]:
    """What every check finds, the gravest first."""
    return [finding for check in _CHECKS for finding in check(inquiry)]


def find(selection: Selection, hog: int = HOG, stuck: int = STUCK) -> list[Finding]:
    """Everything that looks wrong with the selected threads, the gravest first."""
    return examine(Inquiry(selection, hog, stuck))
