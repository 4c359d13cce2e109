"""Writes that wait long. A long read is an idle connection; a long write is a stuck reader."""

from collections.abc import Iterator
from select import POLLIN, POLLOUT

import numpy as np

from weft.analysis.findings.evidence import EXAMPLES, Finding, wait_place, lasted, since, some
from weft.analysis.findings.inquiry import Inquiry
from weft.text import count
from weft.trace.format import Reason


def blocked_writes(inquiry: Inquiry) -> Iterator[Finding]:
    """Waits for a descriptor to take more, which is also how a connect waits."""
    process, standing = inquiry.process, inquiry.standing
    waits, lengths = inquiry.long_waits(Reason.WRITE, Reason.POLL)
    is_write = waits.state == Reason.WRITE
    if not is_write.all():
        wait, _, events = process.waits.descriptors(waits.event)
        is_write[wait[events & POLLOUT != 0]] = True
        is_write[wait[events & POLLIN != 0]] = False
    waits, lengths = waits[is_write], lengths[is_write]
    if not len(waits):
        return

    def how_long(index: int) -> str:
        return lasted(standing, lengths[index], waits.stop[index])

    def story(index: int) -> str:
        event = waits.event[index]
        return (f"{process.label(waits.thread[index])} waited{wait_place(process, event)} in "
                f"{process.activity(waits.state[index], event)} {how_long(index)}, "
                f"since {since(process, event)}")

    threads, shown = np.unique(waits.thread).tolist(), range(min(len(waits), EXAMPLES))
    others = f", and so did {count(len(threads) - 1, 'other')}" * (len(threads) > 1)
    verb, cause = ("connect", "does not answer, or has too many connections to accept") \
        if process.activity(waits.state[0], waits.event[0]).startswith("connect") \
        else ("write", "has stopped reading, or never took the connection")
    yield Finding(
        "blocked-write", f"{process.label(waits.thread[0])} waited to {verb} {how_long(0)}{others}",
        some(list(map(story, shown)), len(waits)),
        f"The other end {cause}. Give the call a timeout.",
        threads, [process.first + int(waits.event[index]) for index in shown])
