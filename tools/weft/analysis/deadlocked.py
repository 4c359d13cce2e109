"""Who is in a deadlock where a trace ends, whether or not other threads go on."""

import numpy as np

from weft.analysis.findings import Inquiry
from weft.analysis.findings.deadlock import deadlocks
from weft.analysis.holds import LOCKS
from weft.analysis.selection import Selection
from weft.trace.format import Reason, one_of


def deadlocked(selection: Selection) -> list[int]:
    """The threads of the report's deadlocks, and those whose locks and joins are as hopeless."""
    if selection.stop < len(selection.process):
        return []
    inquiry = Inquiry(selection)
    waiting = inquiry.standing.waiting
    if inquiry.standing.is_deadlock:
        return sorted(waiting.thread.tolist())
    stuck = [thread for finding in deadlocks(inquiry) if finding.kind == "deadlock"
             for thread in finding.threads]
    if not stuck:
        return []
    suspects = one_of(waiting.state, *LOCKS, Reason.JOIN) | np.isin(waiting.thread, stuck)
    return sorted({*stuck, *inquiry.blockers.hopeless(suspects)})
