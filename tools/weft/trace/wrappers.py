"""Moves call sites out of the standard library and WEFT_WRAPPERS, so no view need know of them."""

import numpy as np

from weft.trace.format import MOST_CALLERS, SITED, Array, Kind, one_of
from weft.trace.sites import Sites


def see_past_wrappers(records: Array, sites: Sites) -> None:
    """Replace each site that is in a wrapper with the first of its callers that is not."""
    kind = np.append(records["kind"], np.zeros(MOST_CALLERS, np.uint8))
    a, b = records["a"], records["b"]
    sited, callers = np.flatnonzero(one_of(kind, *SITED)), np.flatnonzero(kind == Kind.CALLER)
    starts = np.flatnonzero(kind == Kind.START)
    if not sites.wrappers:
        sited, starts = sited[kind[sited + 1] == Kind.CALLER], starts[:0]
    entries = a[starts] + np.uint64(1)  # As sites, which stand for the byte before.
    addresses = np.unique(np.concatenate((b[sited], a[callers], b[callers], entries)))
    outside = np.array(sites.outside_wrappers(addresses.tolist()), np.uint64)

    pending = sited[~np.isin(b[sited], outside)]
    for depth in range(MOST_CALLERS):
        step = 1 + depth // 2
        pending = pending[kind[pending + step] == Kind.CALLER]
        caller = (a, b)[depth % 2][pending + step]
        found = np.isin(caller, outside)
        b[pending[found]] = caller[found]
        pending = pending[~found]

    # A thread that starts in a wrapper is named after the line that made it.
    wrapped = starts[~np.isin(entries, outside) & (sited.searchsorted(starts) > 0)]
    create = sited[sited.searchsorted(wrapped) - 1]
    made = ((kind[create] == Kind.CREATE) & np.isin(b[create], outside)
            & (records["thread"][create] == records["thread"][wrapped]))
    a[wrapped[made]] = b[create[made]]
