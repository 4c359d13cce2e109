"""Faults that a trace gives away, each with its evidence. A healthy trace has none."""

from weft.analysis.findings.contention import contended_mutexes
from weft.analysis.findings.deadlock import deadlocks
from weft.analysis.findings.evidence import Finding
from weft.analysis.findings.hogs import HOG, hogs, stuck_now
from weft.analysis.findings.zombies import never_joined
from weft.analysis.queues import current_spans
from weft.analysis.selection import Selection

__all__ = ["HOG", "Finding", "find"]


def find(selection: Selection, hog: int = HOG) -> list[Finding]:
    """Everything that looks wrong with the selected threads, the gravest first."""
    at_end = current_spans(selection.process.spans, selection.stop - 1)
    return [*deadlocks(selection, at_end), *stuck_now(selection, at_end, hog),
            *hogs(selection, hog), *contended_mutexes(selection), *never_joined(selection, at_end)]
