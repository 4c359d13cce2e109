"""How the trace ends, and who is waiting then: for what, where and since when."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from weft.analysis.blockers import SIGNALS, Blockers
from weft.analysis.groups import roles
from weft.analysis.process import Process
from weft.analysis.selection import Selection
from weft.analysis.spans import State, starts_of_runs
from weft.analysis.standing import Standing
from weft.analysis.waits import NO_DEADLINE
from weft.text import duration, fatal_deed
from weft.trace.format import IDLE, MOST_CALLERS, PRIMORDIAL, Array, Kind, Reason, byte_table

_FEW = 3  # Like threads that wait for more objects than this share a row.
# A thread is the more likely to be stuck, the earlier its reason is here.
_SUSPICION = byte_table({state: rank for rank, state in enumerate((
    Reason.MUTEX, Reason.WRITE_LOCK, Reason.READ_LOCK, Reason.WRITE, Reason.BARRIER,
    Reason.CONDITION, Reason.SEMAPHORE, Reason.OTHER, Reason.JOIN, Reason.READ, Reason.POLL))},
    default=len(State))


@dataclass(frozen=True)
class Waiters:
    """Like threads that wait at one line. The details are those of the first, the longest."""

    threads: list[int]
    who: str
    what: str
    site: str
    function: str  # That of `site`, if it says more of the thread than its name does.
    event: int
    duration_ns: int
    at_least: bool  # The wait began before a wrapped trace, so `event` is in a census.
    awaits_signal: bool  # With no deadline, so the trace cannot say whether one will come.
    unheard: bool  # With no deadline, and no thread that is still alive has ever woken it.
    note: str


@dataclass(frozen=True)
class Ending:
    """`how` is "deadlock", "exited", "killed", "live", "window" or "unknown"."""

    how: str
    sentence: str
    event: int
    running: int | None
    runnable: int  # How many.
    waiting_count: int
    waiting: list[Waiters]


def _sentence(standing: Standing) -> str:
    who = standing.process.label(standing.running) if standing.running != IDLE else ""
    if standing.is_deadlock:
        return "Deadlock: every thread is waiting, and no timer or descriptor can wake one"
    if (crash := standing.crash) is not None:
        if standing.process.kind[crash] == Kind.LIVELOCK:
            return "Livelock: the schedule stopped a program that would never have ended"
        return f"{who} {fatal_deed(int(standing.process.records['a'][crash]))}"
    if standing.fate == "live":
        silence = duration(standing.now - standing.selection.stop_time)
        return (f"The program is still running; its last event was {silence} ago"
                + f", and {who} has the processor" * bool(who))
    if standing.fate == "exited":
        return f"{who or 'A signal handler'} ended the program"
    if standing.fate == "killed" and who:
        return f"The program was killed, crashed or called _exit while {who} had the processor"
    if standing.fate == "killed":
        return "The program was killed in its sleep, so each wait lasted longer than is shown"
    ends = "The window ends" if standing.fate == "window" else "The trace ends"
    return ends + f" while {who} has the processor" * bool(who)


def _rows(standing: Standing, chosen: Array) -> list[Array]:
    """The `chosen` indices of `standing.waiting`, in groups, each with its longest waiter first."""
    process, waiting = standing.process, standing.waiting[chosen]
    role = roles(process)[1][process.threads.searchsorted(waiting.thread)]
    site, awaited = process.records["b"][waiting.event], standing.awaited[chosen]
    order = np.lexsort((awaited, site, waiting.state, role))
    new_kind = (starts_of_runs(role[order]) | starts_of_runs(waiting.state[order])
                | starts_of_runs(site[order]))
    new_object = new_kind | starts_of_runs(awaited[order])
    kind = np.cumsum(new_kind) - 1
    has_few = (np.bincount(kind, new_object) <= _FEW)[kind]
    starts = np.flatnonzero(new_kind | new_object & has_few)
    return [np.sort(group) for group in np.split(chosen[order], starts)[1:]]


def wrapper_hint(standing: Standing) -> str:
    """What to do, if the places of the last waits seem to be no lines that the user cares for."""
    process, sites = standing.process, standing.process.file.sites
    has_callers = sites.wrappers and (process.kind[:-MOST_CALLERS] == Kind.CALLER).any()
    if has_callers or not len(standing.waiting):
        return ""
    again = "run the program again with WEFT_WRAPPERS"
    places = np.unique(process.records["b"][standing.waiting.event])
    if sites.wrappers:
        return f"this trace has no callers: to see past a wrapper that is not inlined, {again} set"
    if sites.in_standard_library(places.tolist()):
        return f"to see past the standard library's lines, {again}='std::*'"
    if _seems_wrapped(process):
        return f"if these lines are a wrapper's, {again}=FILE to see past them"
    return ""


def _seems_wrapped(process: Process) -> bool:
    parks = process.records[process.where(Kind.PARK)[:100_000]]
    places, kinds = np.unique(parks["b"]).tolist(), len(np.unique(parks["detail"]))
    starts, sites = list(process.names.starts), process.file.sites
    # Every thread starts in one function, and each kind of wait has one line, which main shares.
    is_mains = parks["thread"] == PRIMORDIAL
    if len(starts) == 1 and len(places) == kinds and np.isin(parks["b"][is_mains],
                                                             parks["b"][~is_mains]).any():
        return True
    # Or most lines are in one file, in which no thread starts. A wrapper's tail call leaves none.
    entries = [start + 1 for start in starts]  # As sites, which stand for the byte before.
    sites.look_up(places + entries)
    waits_in, starts_in = (Counter(sites[each].rpartition(":")[0] for each in addresses)
                           for addresses in (places, entries))
    return kinds > 1 and bool(starts) and any(
        lines > len(places) / 2 and file not in starts_in for file, lines in waits_in.items())


def ending(selection: Selection, blockers: Blockers | None = None,
           most: int | None = 1000) -> Ending:
    """The `most` rows in which a stuck thread is likeliest to be come first."""
    graph = blockers or Blockers(Standing(selection))
    standing, process = graph.standing, selection.process
    waiting, lengths = standing.waiting, standing.lengths(standing.waiting)
    chosen = np.flatnonzero(np.isin(waiting.thread, selection.threads))
    rows = sorted(_rows(standing, chosen),
                  key=lambda row: (_SUSPICION[waiting.state[row[0]]], row[0]))[:most]
    process.look_up_sites(waiting.event[[row[0] for row in rows]])

    def describe(row: Array) -> Waiters:
        first = row[0]
        thread, event = int(waiting.thread[first]), int(waiting.event[first])
        notes = [graph.note(thread)]
        if (deadline := int(standing.deadlines[first])) != NO_DEADLINE:
            left = deadline - standing.now
            notes.append(f"due in {duration(left)}" if left >= 0 else f"{duration(-left)} overdue")
        if len(np.unique(standing.awaited[row])) > 1:
            notes.append("not all for the same one")
        return Waiters(
            waiting.thread[row].tolist(),
            process.label(thread) + f" and {len(row) - 1:,} more" * (len(row) > 1),
            standing.activity(int(waiting.state[first]), event), process.site(event),
            process.function(event), process.first + event, int(lengths[first]),
            bool(waiting.start[first] < event),
            deadline == NO_DEADLINE and waiting.state[first] in SIGNALS,
            deadline == NO_DEADLINE and (graph.is_unheard(thread) or graph.is_bereft(thread)),
            "; ".join(filter(None, notes)))

    return Ending("deadlock" if standing.is_deadlock else standing.fate, _sentence(standing),
                  process.first + standing.position, standing.running or None,
                  int(np.count_nonzero(standing.spans.state == State.RUNNABLE)), len(chosen),
                  list(map(describe, rows)))
