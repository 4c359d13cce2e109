"""Gathers threads by role, and into a few rows when there are too many to show one by one."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from weft.analysis.process import Process
from weft.analysis.selection import Selection
from weft.analysis.spans import State
from weft.text import count, printable
from weft.trace.format import IDLE, PRIMORDIAL, TEXT_PER_RECORD, Array, Kind

_MOST_FAMILIES = 12
_ROWS_TO_SHARE = 6  # Among the families, by size. Each has at least one.
_NAME_BYTES = 2 * TEXT_PER_RECORD  # That decide a role.
_IDS, _VARIANTS = 3, 9  # So many words that look like ids, or of any kind, are not roles.
_MIXERS = np.random.default_rng(0).integers(2**63, size=5, dtype=np.uint64) | np.uint64(1)
_PARTS = re.compile(r"(\D*?)([^\W\d_]*)(?:(\d[^\W_]*).*)?", re.DOTALL)
UNNAMED = "unnamed"


@dataclass(frozen=True)
class Rows:
    """`row_of[i]` is the row of `selection.threads[i]`."""

    labels: list[str]
    row_of: Array

    @property
    def grouped(self) -> bool:
        """Whether some row holds more than one thread."""
        return len(self.labels) < len(self.row_of)


def _given_names(process: Process) -> Array:
    """A row of bytes for each thread: the start of the name that it was given, then zeros."""
    given, records = process.names.given, process.records
    known = np.isin(given.threads, process.threads)
    events = given.events[known]
    more = np.minimum(events + 1, len(records) - 1)
    text = np.column_stack([records[field][at] for at in (events, more) for field in "ab"])
    text[process.kind[more] != Kind.TEXT, 2:] = 0
    names = np.zeros((len(process.threads), _NAME_BYTES), np.uint8)
    names[process.threads.searchsorted(given.threads[known])] = text.view(np.uint8)
    return names


def _start_functions(process: Process) -> Array:
    started = process.names.started
    known = np.isin(started.threads, process.threads)
    starts = np.zeros(len(process.threads), np.uint64)
    starts[process.threads.searchsorted(started.threads[known])] = \
        process.records["a"][started.events[known]]
    return starts


def _stems(names: list[tuple[str, int]]) -> list[str]:
    """Each (name, start function) without its number or id: 'worker 7' and 'http d3k9x' lose their
    last word. It is the company that a word keeps which tells 'http dkxwq' from 'http listener'."""
    parts = [_PARTS.fullmatch(name).groups("") for name, _ in names]  # type: ignore[union-attr]
    # A lone word is taken for an id only if it has a digit.
    keys = [(start, before, bool(before or rest)) for (_, start), (before, _, rest)
            in zip(names, parts)]
    words, ids = defaultdict(set), defaultdict(set)
    for key, (_, word, rest) in zip(keys, parts):
        words[key].add(word)
        if rest and not rest.isdecimal():
            ids[key].add(word + rest)
    return [(before if len(ids[key]) >= _IDS or before and len(words[key]) >= _VARIANTS
             else before + word).strip(" -_#:/.[(<=@")
            for key, (before, word, _) in zip(keys, parts)]


def roles(process: Process) -> tuple[list[str], Array]:
    """The roles' names, and for each of `process.threads` the index of its own.

    A role is a thread's name without its number or id. If that leaves nothing, it is the start
    function.
    """
    text, starts = _given_names(process), _start_functions(process)
    exact = text.view(np.uint64) @ _MIXERS[:-1]
    # Names that differ only in their digits need be read only once.
    shapes = np.where((text >= ord("0")) & (text <= ord("9")), np.uint8(ord("0")), text)
    _, first, shape_of = np.unique(shapes.view(np.uint64) @ _MIXERS[:-1] + starts * _MIXERS[-1],
                                   return_index=True, return_inverse=True)
    samples = [(name.decode(errors="ignore"), start) for name, start in zip(
        shapes[first].view(f"S{_NAME_BYTES}").ravel().tolist(), starts[first].tolist())]
    numbers = {"idle": 0, "main": 1}
    role_of = np.array([
        numbers.setdefault(stem or start and process.names.starts[start] or UNNAMED, len(numbers))
        for stem, (_, start) in zip(_stems(samples), samples)], int)[shape_of]
    role_of[process.threads == IDLE] = 0
    role_of[(process.threads == PRIMORDIAL) & (exact == 0)] = 1

    used, oldest, role_of = np.unique(role_of, return_index=True, return_inverse=True)
    alike = np.bincount(role_of, exact != exact[oldest][role_of]) == 0
    stems = list(numbers)
    # Where all have one name, its digits are part of it, as in 'h264 encoder'.
    return [printable(process.names[int(process.threads[at])] if same and exact[at]
                      else stems[role])
            for role, at, same in zip(used, oldest, alike)], role_of


def _families(selection: Selection, role_of: Array, most: int) -> Array:
    """The roles that get rows of their own: the busiest and the largest, oldest first."""
    present, oldest, sizes = np.unique(role_of, return_index=True, return_counts=True)
    if len(present) > most:
        runs = selection.spans_in(State.RUNNING)
        runs = runs[runs.thread > max(IDLE, PRIMORDIAL)]
        ordinary = selection.threads[len(selection.threads) - len(role_of):]
        # On the virtual clock a run takes no time, so each also counts for itself.
        busy = np.bincount(present.searchsorted(role_of[ordinary.searchsorted(runs.thread)]),
                           selection.process.durations(runs) + 1, len(present))
        sizes[np.argsort(-busy, kind="stable")[:(most + 1) // 2]] = len(role_of)
    chosen = np.argsort(-sizes, kind="stable")[:most]
    families: Array = present[chosen[np.argsort(oldest[chosen])]]
    return families


def rows_for(selection: Selection, most: int) -> Rows:
    """A row for each thread if `most` allows. Otherwise rows by role, and by age within a role."""
    process, threads = selection.process, selection.threads
    if len(threads) <= most:
        return Rows([process.label(thread) for thread in threads], np.arange(len(threads)))

    alone = int(np.count_nonzero(threads <= max(IDLE, PRIMORDIAL)))
    names, role_of = roles(process)
    role_of = role_of[process.threads.searchsorted(threads[alone:])]
    shown = _families(selection, role_of, min(_MOST_FAMILIES, most - alone - 1))
    families = [("" if names[role] == UNNAMED else names[role], role_of == role) for role in shown]
    families.append(("others", ~np.isin(role_of, shown)))

    spare = most - alone - len(families)
    rows = Rows([process.label(thread) for thread in threads[:alone]], np.arange(len(threads)))
    for name, is_member in families:
        members = alone + np.flatnonzero(is_member)
        share = len(members) / len(threads)
        pieces = min(math.ceil(_ROWS_TO_SHARE * share), 1 + int(spare * share), len(members))
        for piece in np.array_split(members, pieces) if pieces else ():
            first, last = threads[piece[[0, -1]]]
            rows.row_of[piece] = len(rows.labels)
            rows.labels.append(process.label(first) if first == last else
                               f"{name} #{first}–{last}\n".lstrip() + count(len(piece), "thread"))
    return rows
