"""The bytes of a trace file, as docs/trace-format.md describes them."""

from collections.abc import Mapping
from enum import IntEnum
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

MAGIC = b"WEFTRACE"
VERSION = 1

HEADER = np.dtype([
    ("magic", "S8"), ("version", "<u4"), ("records_offset", "<u4"), ("run", "<u8"),
    ("capacity", "<u8"), ("count", "<u8"), ("pid", "<u4"), ("tid", "<u4"), ("siblings", "<u4"),
    ("modules", "<u2"), ("virtual_clock", "u1"), ("unused", "V9")])
MODULE = np.dtype([
    ("bias", "<u8"), ("start", "<u8"), ("end", "<u8"), ("modified", "<u8"), ("path", "S992")])
RECORD = np.dtype([
    ("time", "<u8"), ("thread", "<u4"), ("kind", "u1"), ("detail", "u1"), ("size", "<u2"),
    ("a", "<u8"), ("b", "<u8")])

IDLE = 0  # The idle thread's id.
PRIMORDIAL = 1
JOINABLE, COROUTINE = 1, 2  # Flags of `create`.
FOREVER = 2**64 - 1  # A timeout of `poll_begin`.
TEXT_PER_RECORD = 16
RECORDS_PER_TEXT = 1024 // TEXT_PER_RECORD


class Kind(IntEnum):
    """What a record says."""

    CREATE = 1
    NAME = 2
    TEXT = 3
    SWITCH = 4
    PARK = 5
    WAKE = 6
    EXIT = 7
    REAP = 8
    TIMER = 9
    WATCH = 10
    OWNER = 11
    POLL_BEGIN = 12
    POLL_END = 13
    MARK = 14
    RESUME = 15
    SUSPEND = 16
    COPY_OUT = 17
    COPY_IN = 18
    SHARED_STACK = 19
    CENSUS = 20
    PRESENT = 21


SITED = (Kind.CREATE, Kind.PARK, Kind.PRESENT)  # Their `b` is a call site.


class Reason(IntEnum):
    """Why a thread parked."""

    OTHER = 0
    SLEEP = 1
    NAP = 2
    CONDITION = 3
    MUTEX = 4
    JOIN = 5
    READ = 6
    WRITE = 7
    POLL = 8
    RESUME = 9
    SUSPENDED = 10
    EVENT_LOOP = 11


class Cause(IntEnum):
    """What woke a thread."""

    THREAD = 0
    TIMER = 1
    DESCRIPTOR = 2
    INTERRUPT = 3


class Presence(IntEnum):
    """A thread's state in a census."""

    RUNNING = 0
    RUNNABLE = 1
    PARKED = 2
    ZOMBIE = 3


def present_detail(presence: int, reason: int) -> int:
    """The `detail` of a `present` record."""
    return presence + 8 * reason


# The reason that each valid `detail` of a parked thread's `present` stands for.
PARKED_DETAILS = {present_detail(Presence.PARKED, reason): reason for reason in Reason}

Key = TypeVar("Key", bound=int)


def byte_table(values: Mapping[Key, int], default: int = 0) -> Array:
    """An array that maps every byte, so that `table[column]` translates a whole column."""
    table = np.full(256, default, np.uint8)
    table[list(values)] = list(values.values())
    return table


def one_of(column: Array, *values: int) -> Array:
    """Which bytes of `column` are among `values`. Many times faster than numpy.isin."""
    found = np.zeros(len(column), bool)
    for value in values:
        found |= column == int(value)
    return found


def text_at(records: Array, index: int) -> str:
    """The text of the `name` or `mark` at `index`, or as much of it as the trace holds."""
    size = int(records["size"][index])
    pieces = records[index:index + min(-(-size // TEXT_PER_RECORD), RECORDS_PER_TEXT)].tobytes()
    text = b""
    for offset in range(0, len(pieces), RECORD.itemsize):
        if offset and records["kind"][index + offset // RECORD.itemsize] != Kind.TEXT:
            break
        text += pieces[offset + RECORD.itemsize - TEXT_PER_RECORD:offset + RECORD.itemsize]
    return text[:size].decode(errors="replace")
