"""Gathers threads into a few rows, for when there are too many to show one by one."""

import math
from dataclasses import dataclass

import numpy as np

from weft.analysis.selection import Selection
from weft.text import count, printable
from weft.trace.format import IDLE, PRIMORDIAL, TEXT_PER_RECORD, Array

_MOST_FAMILIES = 12
_ROWS_TO_SHARE = 6  # Among the families, by size. Each has at least one.


@dataclass(frozen=True)
class Rows:
    """`row_of[i]` is the row of `selection.threads[i]`."""

    labels: list[str]
    row_of: Array

    @property
    def grouped(self) -> bool:
        """Whether some row holds more than one thread."""
        return len(self.labels) < len(self.row_of)


def _stems(selection: Selection) -> Array:
    """Each thread's name up to its first digit, so that 'worker 7' goes with 'worker 12'."""
    names, threads = selection.process.names, selection.threads
    named = np.isin(names.threads, threads)
    records = selection.process.records[names.events[named]]
    text = np.column_stack((records["a"], records["b"])).view(np.uint8)
    ended = ((text >= ord("0")) & (text <= ord("9"))
             | (np.arange(TEXT_PER_RECORD) >= records["size"][:, None]))
    text[np.logical_or.accumulate(ended, axis=1)] = 0
    stems = np.zeros(len(threads), f"S{TEXT_PER_RECORD}")
    stems[threads.searchsorted(names.threads[named])] = text.view(stems.dtype).ravel()
    return stems


def rows_for(selection: Selection, most: int) -> Rows:
    """A row for each thread if `most` allows. Otherwise rows by name, and by age within a name."""
    process, threads = selection.process, selection.threads
    if len(threads) <= most:
        return Rows([process.label(thread) for thread in threads], np.arange(len(threads)))

    alone = int(np.count_nonzero(threads <= max(IDLE, PRIMORDIAL)))
    stems, oldest, family, sizes = np.unique(
        _stems(selection)[alone:], return_index=True, return_inverse=True, return_counts=True)
    largest = sorted(np.argsort(-sizes, kind="stable")[:_MOST_FAMILIES], key=oldest.__getitem__)
    families = [(stems[index].decode(errors="ignore"), family == index) for index in largest]
    families.append(("others", ~np.isin(family, largest)))

    rows = Rows([process.label(thread) for thread in threads[:alone]], np.arange(len(threads)))
    for stem, is_member in families:
        members = alone + np.flatnonzero(is_member)
        pieces = min(math.ceil(_ROWS_TO_SHARE * len(members) / len(threads)), len(members))
        for piece in np.array_split(members, pieces) if pieces else ():
            first, last = threads[piece[[0, -1]]]
            rows.row_of[piece] = len(rows.labels)
            rows.labels.append(process.label(first) if first == last else
                               f"{printable(stem).strip(' -_#')} #{first}–{last}\n".lstrip()
                               + count(len(piece), "thread"))
    return rows
