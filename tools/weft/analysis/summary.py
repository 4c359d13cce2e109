"""The figures of `weft report`, as plain dictionaries and lists."""

from dataclasses import asdict
from typing import Any

import numpy as np

from weft.analysis.findings import HOG, find
from weft.analysis.selection import Selection
from weft.analysis.spans import State, is_waiting
from weft.analysis.stats import (PERCENTILES, percentiles, percentiles_by_thread, time_by_state,
                                 wake_latencies)
from weft.trace.format import IDLE, Kind

_WAITS = [state for state in State if is_waiting(np.array(state))]


def summarise(selection: Selection, most_threads: int | None = None,
              hog: int = HOG) -> dict[str, Any]:
    """One process's report. With `most_threads`, it lists only those that ran longest."""
    process, ids = selection.process, selection.threads
    times = time_by_state(selection).round().astype(np.int64)
    is_idle = ids == IDLE
    # On the virtual clock nothing runs for any time, so waiting breaks the tie.
    order = np.lexsort((-times[:, _WAITS].sum(axis=1), -times[:, State.RUNNING]))
    listed = np.sort(order[~is_idle[order]][:most_threads])
    woken, latencies = wake_latencies(selection)
    wakes, by_thread = percentiles_by_thread(ids[listed], woken, latencies)
    threads = [{
        "id": thread,
        "name": process.names[thread],
        "running_ns": row[State.RUNNING],
        "runnable_ns": row[State.RUNNABLE],
        "waiting_ns": sum(row[state] for state in _WAITS),
        "waiting_by_reason_ns": {state.name.lower(): row[state] for state in _WAITS if row[state]},
        "zombie_ns": row[State.ZOMBIE],
        "wakes": woken_times,
        "latency_ns": dict(zip(PERCENTILES, latency)) if woken_times else {},
    } for thread, row, woken_times, latency in zip(
        ids[listed].tolist(), times[listed].tolist(), wakes.tolist(), by_thread.tolist())]
    return {
        "process": process.number,
        "pid": process.file.pid,
        "virtual_clock": process.file.virtual_clock,
        "events": selection.stop - selection.first,
        "switches": selection.count(Kind.SWITCH),
        "duration_ns": selection.stop_time - selection.start_time,
        "running_ns": int(times[~is_idle, State.RUNNING].sum()),
        "idle_running_ns": int(times[is_idle, State.RUNNING].sum()),
        "in_os_ns": int(times[:, [State.EPOLL, State.OS_SLEEP]].sum()),
        "wakes": len(latencies),
        "latency_ns": percentiles(latencies),
        "thread_count": selection.thread_count,
        "threads": threads,
        "findings": [asdict(finding) for finding in find(selection, hog)],
    }
