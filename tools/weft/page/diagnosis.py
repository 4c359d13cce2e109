"""What the page says is wrong: the report's findings, its last waiters and its longest waits."""

from dataclasses import dataclass, field

from weft.analysis.axis import is_timed
from weft.analysis.ending import Ending, Waiters, ending, wrapper_hint
from weft.analysis.findings import Finding, Inquiry, examine
from weft.analysis.longest import Wait, longest_waits
from weft.analysis.selection import Selection
from weft.text import duration, placed

_MOST_WAITERS = 200
_MOST_THREADS = 8  # Of one entry, to bring together on the timeline.


@dataclass(frozen=True)
class Entry:
    """A line that leads to an event, and to what the first of `threads` is doing there."""

    heading: str
    text: str
    event: int
    threads: list[int]
    timed: bool  # It is about how long something took, which only the time axis shows.
    details: list[str] = field(default_factory=list)
    advice: str = ""
    group: str = ""  # The heading that it shares with its neighbours.


@dataclass(frozen=True)
class Diagnosis:
    """`how` and `ending` say how the selection ends, which is at event `end`."""

    how: str
    ending: str
    end: int
    silence: int  # Nanoseconds since then, if the program is still running.
    findings: list[Entry]
    waiting: list[Entry]
    waiting_count: int
    unheard: list[str]  # Who waits for what has never come.
    longest: list[Entry]
    hint: str  # How to see past a wrapper, if the lines seem to be one's.


def _finding(finding: Finding, end: Ending) -> Entry:
    events, stuck = finding.events or [end.event], finding.kind == "deadlock"
    # A deadlock is there to be seen once the last of its threads waits.
    event = events[0] if not stuck else end.event if end.how == "deadlock" else max(events)
    return Entry(finding.kind, finding.summary, event, finding.threads[:_MOST_THREADS],
                 is_timed(finding), finding.evidence, finding.advice)


def _waiters(row: Waiters) -> Entry:
    lasted = f", for {'at least ' * row.at_least}{duration(row.duration_ns)}"
    return Entry(row.who, placed(row.what, row.site, row.function) + lasted * bool(row.duration_ns)
                 + f"; {row.note}" * bool(row.note), row.event, row.threads[:_MOST_THREADS], False)


def _wait(wait: Wait) -> Entry:
    place = placed(wait.what, wait.site, wait.function)
    text = {"run queue": "in the run queue", "late timer": f"its timer was late, in {place}"}.get(
        wait.kind, f"{place}; {wait.outcome}")
    return Entry(duration(wait.duration_ns), f"{wait.who}: {text}", wait.event, [wait.thread], True,
                 group=wait.kind)


def diagnose(selection: Selection) -> Diagnosis:
    """Events are numbers here, and threads are ids."""
    inquiry = Inquiry(selection)
    end = ending(selection, inquiry.blockers, _MOST_WAITERS)
    return Diagnosis(end.how, end.sentence, end.event, inquiry.standing.now - selection.stop_time,
                     [_finding(finding, end) for finding in examine(inquiry)],
                     list(map(_waiters, end.waiting)), end.waiting_count,
                     [row.who for row in end.waiting if row.unheard],
                     list(map(_wait, longest_waits(selection, inquiry.standing))),
                     wrapper_hint(inquiry.standing))
