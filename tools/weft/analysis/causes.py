"""For any span: what woke its thread, and where in the program the thread was.

Both functions take indices into `process.spans` and give record positions, or NONE.
"""

import numpy as np

from weft.analysis.process import Process
from weft.analysis.spans import State, is_waiting
from weft.trace.format import IDLE, SITED, Array, Kind, one_of

NONE = -1


def neighbour_event(process: Process, indices: Array, step: int) -> Array:
    """The event that began the same thread's span `step` places later."""
    spans, beside = process.spans, (indices + step).clip(0, len(process.spans) - 1)
    exists = (beside == indices + step) & (spans.thread[beside] == spans.thread[indices])
    return np.where(exists, spans.event[beside], NONE)


def _if_kind(process: Process, positions: Array, *kinds: Kind) -> Array:
    return np.where((positions != NONE) & one_of(process.kind[positions], *kinds), positions, NONE)


def _first_of(*choices: Array) -> Array:
    return np.select([choice != NONE for choice in choices], choices, NONE)


def wakers(process: Process, indices: Array) -> Array:
    """The event that ended a wait, or that made a runnable or running thread ready."""
    spans = process.spans[indices]
    # A coroutine and its resumer need no wake: the switch itself ends their wait.
    ends_wait = _if_kind(process, neighbour_event(process, indices, 1), Kind.WAKE, Kind.SWITCH)
    queued = _if_kind(process, spans.event, Kind.WAKE, Kind.CREATE, Kind.SWITCH)
    ready = _if_kind(process, neighbour_event(process, indices, -1), Kind.WAKE, Kind.CREATE)
    return np.select(
        [is_waiting(spans.state), spans.state == State.RUNNABLE,
         (spans.state == State.RUNNING) & (spans.thread != IDLE)],
        [ends_wait, queued, _first_of(ready, queued)], NONE)


def call_sites(process: Process, indices: Array) -> Array:
    """The event whose call site says most about each span.

    For a wait, that is where it waits. For a run, it is the call that ends the run. Failing that,
    it is where the thread last waited, or where it was created.
    """
    def sited(step: int) -> Array:
        return _if_kind(process, neighbour_event(process, indices, step), *SITED)

    ends_run = _if_kind(process, neighbour_event(process, indices, 1), Kind.PARK)
    return _first_of(sited(0), ends_run, sited(-1), sited(-2), sited(-3))
