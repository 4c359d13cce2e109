"""The loads and stores of a program built by `weft cc`, and which of them threads compete for."""

from typing import NamedTuple

import numpy as np

from weft.analysis.process import Process
from weft.analysis.values import value_text
from weft.trace.format import PRIMORDIAL, Array, Kind, one_of


class Access(NamedTuple):
    """One load or store. `value` is empty if the trace does not have it."""

    position: int
    thread: int
    is_store: bool
    name: str
    value: str
    site: str


def shared_positions(process: Process) -> Array:
    """Those of every access to an address that two threads use, and one stores to.

    What the main thread sets up before the next user is created does not count as a store.
    """
    positions = np.flatnonzero(one_of(process.kind, Kind.LOAD, Kind.STORE))
    positions = positions[process.records["b"][positions] != 0]  # Or it is a library's own affair.
    threads = process.records["thread"][positions]
    _, first, which = np.unique(process.records["a"][positions], return_index=True,
                                return_inverse=True)
    foreign = np.flatnonzero(threads != threads[first][which])
    shared_from = np.full(len(first), len(positions))
    shared_from[which[foreign][::-1]] = foreign[::-1]
    births = process.where(Kind.CREATE)
    born = dict(zip(process.records["thread"][births].tolist(), np.searchsorted(positions, births)))
    used = np.flatnonzero(shared_from < len(positions))
    shared_from[used] = [born.get(thread, since) for thread, since
                         in zip(threads[shared_from[used]].tolist(), shared_from[used])]
    late_stores = (process.kind[positions] == Kind.STORE) & (shared_from[which] < len(positions)) \
        & ((threads != PRIMORDIAL) | (np.arange(len(positions)) >= shared_from[which]))
    shared: Array = positions[np.isin(which, which[late_stores])]
    return shared


def accesses_at(process: Process, positions: Array) -> list[Access]:
    """Memory that is no global variable is called 'memory 1', 'memory 2' and so on."""
    sites, records = process.file.sites, process.records
    sites.look_up(np.unique(records["b"][positions]).tolist())
    unnamed: dict[int, str] = {}
    accesses = []
    for at in positions.tolist():
        address = int(records["a"][at])
        name = sites.variable(address) or (
            f"address {address}" if address < 4096 else
            unnamed.setdefault(address, f"memory {len(unnamed) + 1}"))
        value = ""
        if at + 1 < len(process) and process.kind[at + 1] == Kind.VALUE:
            value = value_text(int(records["a"][at + 1].astype(np.int64)), records["detail"][at])
        accesses.append(Access(at, int(records["thread"][at]), process.kind[at] == Kind.STORE, name,
                               value, sites[int(records["b"][at])]))
    return accesses


def shared_accesses(process: Process) -> list[Access]:
    """All that `shared_positions` finds."""
    return accesses_at(process, shared_positions(process))
