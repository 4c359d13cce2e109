"""The figures of `weft report`, as plain dictionaries and lists."""

from dataclasses import asdict
from typing import Any

import numpy as np

from weft.analysis.ending import ending, wrapper_hint
from weft.analysis.findings import HOG, STUCK, Inquiry, examine
from weft.analysis.jobs import UNKNOWN, Jobs, jobs_of, mean
from weft.analysis.longest import longest_waits
from weft.analysis.selection import Selection
from weft.analysis.spans import State, is_waiting
from weft.analysis.stats import (PERCENTILES, percentiles, percentiles_by_thread, time_by_state,
                                 wake_latencies)
from weft.trace.format import IDLE, Array, Kind

_MEASURES = ("response", "turnaround", "waiting")
_WAITS = [state for state in State if is_waiting(np.array(state))]


def _busiest(times: Array, processor: Array | None) -> Array:
    """The rows in order. On the virtual clock nothing may run for any time, so waits break ties."""
    ran = times[:, State.RUNNING] if processor is None else processor
    order: Array = np.lexsort((-times[:, :State.RUNNING].sum(axis=1), -ran))
    return order


def _times(times: Array, processor: Array | None, rows: Array) -> list[dict[str, Any]]:
    used = [None] * len(rows) if processor is None else processor[rows].tolist()
    return [{
        "running_ns": row[State.RUNNING],
        "processor_ns": own,
        "runnable_ns": row[State.RUNNABLE],
        "waiting_ns": sum(row[state] for state in _WAITS),
        "waiting_by_reason_ns": {state.name.lower(): row[state] for state in _WAITS if row[state]},
        "zombie_ns": row[State.ZOMBIE],
    } for row, own in zip(times[rows].round().astype(np.int64).tolist(), used)]


def _by_role(inquiry: Inquiry, times: Array, processor: Array | None, woken: Array,
             most: int | None) -> tuple[list[dict[str, Any]], int]:
    """The totals of the `most` busiest roles, and how many roles there are."""
    ids = inquiry.selection.threads
    role, counted = inquiry.role_of(ids), ids != IDLE

    def total(values: Array) -> Array:
        return np.bincount(role, values * counted).round().astype(np.int64)

    sizes, totals = total(counted), np.zeros((role.max() + 1, len(State)), np.int64)
    for state in np.flatnonzero(times.any(axis=0)):
        totals[:, state] = total(times[:, state])
    used = None if processor is None else total(processor)
    wakes = total(woken.searchsorted(ids, side="right") - woken.searchsorted(ids))
    order = _busiest(totals, used)
    order = order[sizes[order] > 0]
    return [{"role": inquiry.role_names[index], "threads": int(sizes[index]), **figures,
             "wakes": int(wakes[index])}
            for index, figures in zip(order, _times(totals, used, order[:most]))], len(order)


def _measures(jobs: Jobs) -> list[dict[str, int | None]]:
    columns = {f"{name}_ns": getattr(jobs, name) for name in ("arrival", *_MEASURES)}
    columns["preemptions"] = jobs.preemptions
    return [{name: None if value == UNKNOWN else value for name, value in zip(columns, row)}
            for row in zip(*(column.tolist() for column in columns.values()))]


def _schedule(selection: Selection, jobs: Jobs, most: int | None) -> dict[str, Any]:
    """The measures of the threads that call `weft::work` if any does, and otherwise of all."""
    counted = jobs[jobs.works if jobs.works.any() else jobs.thread != IDLE]
    listed = counted[np.arange(len(counted))[:most]]
    return {"policy": selection.policy or "fifo", "job_count": len(counted),
            "mean": {f"{name}_ns": mean(getattr(counted, name)) for name in _MEASURES},
            "jobs": [{"id": thread, "name": selection.process.names[thread], **measures}
                     for thread, measures in zip(listed.thread.tolist(), _measures(listed))]}


def _figures(inquiry: Inquiry, most: int | None) -> dict[str, Any]:
    selection, process, usage = inquiry.selection, inquiry.process, inquiry.usage
    ids, times = selection.threads, time_by_state(selection)
    jobs = jobs_of(process)[process.threads.searchsorted(ids)]
    is_idle, running = ids == IDLE, times[:, State.RUNNING]
    processor = usage.by_thread(selection, running) if usage.known else None
    order = _busiest(times, processor)
    listed = np.sort(order[~is_idle[order]][:most])
    woken, latencies = wake_latencies(selection)
    wakes, by_thread = percentiles_by_thread(ids[listed], woken, latencies)
    by_role, role_count = _by_role(inquiry, times, processor, woken, most)
    return {
        "running_ns": round(running[~is_idle].sum()),
        "idle_running_ns": round(running[is_idle].sum()),
        "in_os_ns": round(times[is_idle][:, [State.EPOLL, State.OS_SLEEP]].sum()),
        "processor_ns": usage.total(selection) if usage.known else None,
        "threads_processor_ns": None if processor is None else min(
            int(processor[~is_idle].sum()), usage.total(selection)),
        "wakes": len(latencies),
        "latency_ns": percentiles(latencies),
        "role_count": role_count,
        "roles": by_role,
        "thread_count": selection.thread_count,
        "threads": [{"id": thread, "name": process.names[thread], **figures, "wakes": woken_times,
                     "latency_ns": dict(zip(PERCENTILES, latency)) if woken_times else {},
                     "job": job}
                    for thread, figures, woken_times, latency, job in zip(
                        ids[listed].tolist(), _times(times, processor, listed), wakes.tolist(),
                        by_thread.tolist(), _measures(jobs[listed]))],
        "schedule": _schedule(selection, jobs, most),
    }


def summarise(selection: Selection, most_rows: int | None = None, hog: int = HOG,
              stuck: int = STUCK) -> dict[str, Any]:
    """One process's report. With `most_rows`, each table keeps only its most telling rows."""
    process, inquiry = selection.process, Inquiry(selection, hog, stuck)
    return {
        "process": process.number,
        "pid": process.file.pid,
        "child": process.file.child,
        "virtual_clock": process.file.virtual_clock,
        "events": selection.stop - selection.first,
        "switches": selection.count(Kind.SWITCH),
        "duration_ns": selection.stop_time - selection.start_time,
        **_figures(inquiry, most_rows),
        "longest_waits": [asdict(wait) for wait in longest_waits(selection, inquiry.standing)],
        "ending": asdict(ending(selection, inquiry.blockers, most_rows)),
        "findings": [asdict(finding) for finding in examine(inquiry)],
        "hint": wrapper_hint(inquiry.standing),
    }
