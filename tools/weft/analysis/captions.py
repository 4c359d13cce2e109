"""The words that a timeline puts beside single events, and short forms of others."""

import re

import numpy as np

from weft.analysis.accesses import Access, accesses_at, shared_positions
from weft.analysis.selection import Selection
from weft.text import printable


def brief(activity: str) -> str:
    """'read fd 5' for 'read fd 5 (pipe)', and 'mutex 2' for 'mutex 2 at bank.c:12'."""
    return re.sub(r"(?<=\d) (\(.*\)|at \S+)", "", activity)


def of_access(access: Access) -> str:
    """'counter → 0' for a load, and 'counter = 1' for a store."""
    if not access.value:
        return f"{'writes' if access.is_store else 'reads'} {printable(access.name)}"
    return f"{printable(access.name)} {'=' if access.is_store else '→'} {access.value}"


def contested_accesses(selection: Selection, most: int) -> tuple[list[Access], int]:
    """The window's loads and stores of memory that threads compete for, and how many there are.

    If that is more than `most`, none is listed.
    """
    process = selection.process
    positions = shared_positions(process)
    positions = positions[(positions >= selection.first) & (positions < selection.stop)]
    positions = positions[np.isin(process.records["thread"][positions], selection.threads)]
    return accesses_at(process, positions[:most * (len(positions) <= most)]), len(positions)
