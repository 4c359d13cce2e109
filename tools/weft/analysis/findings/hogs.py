"""Threads that keep the processor from others, by computing or by blocking in the OS."""

from collections.abc import Iterator

import numpy as np

from weft.analysis.causes import neighbour_event
from weft.analysis.findings.evidence import EXAMPLES, Finding, at_line, linux_says, moment, some
from weft.analysis.findings.inquiry import Inquiry
from weft.analysis.findings.turns import Turns
from weft.analysis.process import Process
from weft.analysis.spans import Spans, State, is_waiting
from weft.analysis.waits import NO_DEADLINE
from weft.text import duration, printable
from weft.trace.format import IDLE, PRIMORDIAL, Array, Cause, Kind

_LONGEST_RUNS = 100  # How many are searched for victims.
_SHORT_BLOCK = 1_000_000  # Nanoseconds. Less than this is not told from a page fault.
_COMPUTES = "Yield in long loops."
_BLOCKS = ("It waits in a real system call, such as sleep(), read() or a name look-up, and every "
           "other thread with it. Wait only through Weft.")
_EITHER = ("Either it computes, or it blocks in a real system call such as sleep() or read(). "
           "Yield in long loops, and wait only through Weft.")


def _victims(process: Process, run: int, long: Spans, least: int) -> tuple[list[str], int]:
    """Who was held up for at least `least` by the span at index `run`: examples, and how many."""
    start, stop = process.spans.start[run], process.spans.stop[run]
    began, ended = process.time[start], process.time[stop]
    others = long[(long.start < stop) & (long.stop >= stop)]
    queued = others.state == State.RUNNABLE
    ready = np.where(queued, process.time[others.start], process.waits.deadlines(others.event))
    delay = ended - np.maximum(ready, began)
    # Nobody knows when a descriptor became ready; only that the very next poll found it so.
    polls = process.where(Kind.POLL_BEGIN)
    after_next_poll = np.append(polls[polls > stop][1:2], len(process))[0]
    wake = process.records[others.stop.clip(max=len(process) - 1)]
    unheard = (is_waiting(others.state) & (others.stop < after_next_poll) & (others.start <= start)
               & (wake["kind"] == Kind.WAKE) & (wake["detail"] == Cause.DESCRIPTOR))

    def harm(index: int) -> str:
        who = process.label(others.thread[index])
        if delay[index] < least:
            return f"fd {wake['b'][index]} of {who} was not polled meanwhile, and then was ready"
        if queued[index]:
            return f"{who} sat in the run queue for {duration(delay[index])} of it"
        return f"the deadline of {who} went unnoticed for {duration(delay[index])}"

    harmed = np.flatnonzero((delay >= least) | unheard)
    return [harm(index) for index in harmed[:EXAMPLES - 2]], len(harmed)


def _whereabouts(process: Process, run: int) -> list[str]:
    """The lines of the program between which the span at index `run` lies."""
    start, stop = process.spans.start[run], process.spans.stop[run]
    before, after = (neighbour_event(process, np.array([run]), step)[0] for step in (-2, 1))
    lines = [f"before that it last waited{place}" for place in [at_line(process, before)] if place]
    lines += [f"it next waited{place}" for place in [at_line(process, after)] if place]
    return lines + [f'its last mark was "{printable(process.text(mark))}"'
                    for mark in start + np.flatnonzero(process.kind[start:stop] == Kind.MARK)[-1:]]


def _declared_work(process: Process, runs: Spans) -> Array:
    """How much of each run may have been inside `weft::work`, which a policy can preempt."""
    calls = process.where(Kind.WORK)
    if not len(calls):
        return np.zeros(len(runs), np.int64)
    keys = np.sort(process.records["thread"][calls].astype(np.int64) << 32 | calls)
    amounts = process.records["a"][keys & 0xFFFFFFFF].astype(float)
    own = runs.thread.astype(np.int64) << 32
    first, last = keys.searchsorted(own | runs.start), keys.searchsorted(own | runs.stop)
    # The call before the run may still be under way, if the thread was preempted since.
    preempts = process.where(Kind.PREEMPT)
    preempts = np.sort(process.records["thread"][preempts].astype(np.int64) << 32 | preempts)
    earlier = keys[first - 1]
    first -= ((first > 0) & (earlier >> 32 == runs.thread)
              & (preempts.searchsorted(earlier) < preempts.searchsorted(own | runs.start)))
    totals = np.append(0, np.cumsum(amounts))
    work: Array = totals[last] - totals[first]
    return work


def hogs(inquiry: Inquiry) -> Iterator[Finding]:
    """Threads that ran for long without a switch, while others had something to do."""
    process, selection, threshold = inquiry.process, inquiry.selection, inquiry.hog
    long = process.spans[inquiry.long_indices]
    indices = inquiry.long_indices[
        (long.state == State.RUNNING) & (long.thread != IDLE) & inquiry.is_chosen(long.thread)
        & (long.start < selection.stop) & (long.stop >= selection.first)]
    runs = process.spans[indices]
    lasted = process.durations(runs)
    measured, away, blocked = inquiry.usage.of_runs(runs.start, runs.stop)
    computed = lasted - away - (_declared_work(process, runs) if inquiry.has_policy else 0)
    blocked = np.where(blocked, away, 0)
    # While Linux runs other processes a thread is not to blame, unless it computes all the while.
    guilty = np.flatnonzero((lasted >= threshold) & (computed + blocked >= np.where(
        measured & (blocked == 0), threshold // 2, threshold)))
    if not len(guilty):
        return
    # Runs are alike if threads of one role end them at one line, after the same kind of fault.
    ends = neighbour_event(process, indices, 1)
    site = np.where(process.kind[ends] == Kind.PARK, process.records["b"][ends], 0)
    culprit = (np.unique(site, return_inverse=True)[1] << 32
               | 2 * inquiry.role_of(runs.thread).astype(np.int64) + (blocked > computed))
    reported: set[int] = set()
    for run in guilty[np.argsort(-lasted[guilty], kind="stable")][:_LONGEST_RUNS]:
        if culprit[run] in reported or len(reported) == 2 * EXAMPLES:
            continue
        victims, how_many = _victims(process, indices[run], long, threshold // 2)
        if not how_many:
            continue
        reported.add(culprit[run])
        who, length = process.label(runs.thread[run]), duration(lasted[run])
        start, stop = int(runs.start[run]), min(int(runs.stop[run]), len(process) - 1)
        evidence = [f"it ran from {moment(process, start)} to {moment(process, stop)}"]
        if measured[run]:
            evidence[0] += f", and used {duration(lasted[run] - away[run])} of processor time"
        evidence += _whereabouts(process, indices[run])
        alike = guilty[culprit[guilty] == culprit[run]]
        threads = list(dict.fromkeys([int(runs.thread[run]), *runs.thread[alike].tolist()]))
        if len(alike) > 1:
            evidence.append(f"it{f' and {len(threads) - 1:,} like it' * (len(threads) > 1)} had "
                            f"{len(alike):,} such runs, {duration(lasted[alike].sum())} in all")
        inquiry.blamed.update(threads)
        if blocked[run] > computed[run]:
            kind, summary = "blocking-call", f"{who} blocked the process for {length}"
            advice = _BLOCKS
        else:
            kind, summary = "hog", f"{who} kept the processor for {length}"
            advice = _COMPUTES if measured[run] or process.file.virtual_clock else _EITHER
        yield Finding(kind, summary, evidence + some(victims, how_many), advice, threads,
                      [process.first + start, process.first + stop])


def short_blocking_calls(inquiry: Inquiry) -> Iterator[Finding]:
    """Blocking calls that are each too short for a finding, but fill much of the window."""
    process, selection, usage = inquiry.process, inquiry.selection, inquiry.usage
    calls = np.flatnonzero(usage.blocked & (usage.away >= _SHORT_BLOCK) & (usage.away < inquiry.hog)
                           & (usage.start >= selection.first) & (usage.stop < selection.stop))
    calls = calls[inquiry.is_chosen(usage.thread[calls])]
    window = selection.stop_time - selection.start_time
    if usage.away[calls].sum() < (least := max(4 * inquiry.hog, window // 4)):
        return
    role = inquiry.role_of(usage.thread[calls])
    calls = calls[role == np.bincount(role, usage.away[calls]).argmax()]
    total, worst = usage.away[calls].sum(), calls[usage.away[calls].argmax()]
    thread, start = int(usage.thread[worst]), int(usage.start[worst])
    alone = np.count_nonzero(process.threads != IDLE) < 2
    if total < least or alone or thread in inquiry.blamed:
        return
    own = process.spans_of(thread)
    run = process.spans.thread.searchsorted(own.thread[0]) + own.start.searchsorted(start, "right")
    threads = np.unique(usage.thread[calls]).tolist()
    yield Finding(
        "blocking-call",
        f"{process.label(thread)}{f' and {len(threads) - 1:,} like it' * (len(threads) > 1)} "
        f"blocked the process {len(calls):,} times, for {duration(total)} of {duration(window)}",
        [f"the longest was {duration(usage.away[worst])}, from {moment(process, start)}",
         *_whereabouts(process, run - 1)],
        _BLOCKS, threads, [process.first + start])


def _was_busy(inquiry: Inquiry) -> bool:
    """Whether threads were taking turns so much that a kill was likely to land in one."""
    end, stretch = inquiry.selection.stop_time, 2 * inquiry.hog
    turns = Turns(inquiry.process, end - stretch, end)
    ran = turns.length[turns.thread != IDLE]
    return len(ran) > EXAMPLES and bool(ran.sum() > stretch / 25)


def unfinished_run(inquiry: Inquiry) -> Iterator[Finding]:
    """A run with no end to measure: its thread still has the processor, or died with it."""
    process, standing, thread = inquiry.process, inquiry.standing, inquiry.standing.running
    if (thread == IDLE or thread not in inquiry.selection.threads or process.file.virtual_clock
            or standing.crash is not None):
        return
    run = int(process.spans.thread.searchsorted(np.uint32(thread), "right")) - 1
    start, last = int(process.spans.start[run]), len(process) - 1
    length = standing.now - int(process.time[start])
    may_have_exited = process.number > 0 and thread == PRIMORDIAL  # As children do, by _exit.
    if standing.fate == "killed" and not may_have_exited and not _was_busy(inquiry):
        wanting = standing.deadlines != NO_DEADLINE
    elif standing.is_live and length >= inquiry.hog:
        wanting = standing.deadlines < standing.now
    else:
        return
    held_up = np.append(standing.spans.thread[standing.spans.state == State.RUNNABLE],
                        standing.waiting.thread[wanting | standing.needs_input])
    in_work = inquiry.has_policy and _declared_work(process, process.spans[run:run + 1])[0] > length
    if not len(held_up) or in_work:
        return
    who = process.label(thread)
    evidence = [f"it ran from {moment(process, start)}", *_whereabouts(process, run)]
    if standing.is_live:
        state = process.file.os_state()
        evidence += linux_says(state)
        kind, advice = ("blocking-call", _BLOCKS) if state in ("S", "D") else (
            "hog", _COMPUTES if state == "R" else _EITHER)
        summary = f"{who} has kept the processor for {duration(length)}, and still has it"
    else:
        kind, summary = "cut-short", f"{who} still had the processor when the program died"
        advice = ("If the program hung, this thread loops or blocks in a system call; a report on "
                  "the live program tells which.")
    evidence += some([f"{process.label(other)} {'gets no' if standing.is_live else 'got no more'} "
                      f"turn{'s' * (not standing.is_live)}" for other in held_up[:EXAMPLES - 2]],
                     len(held_up))
    yield Finding(kind, summary, evidence, advice, [thread], [process.first + last])
