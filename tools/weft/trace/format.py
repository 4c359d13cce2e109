"""The bytes of a trace file, as docs/trace-format.md describes them, for numpy."""

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from weft.trace import declared

Array = NDArray[Any]

Kind = declared.Kind
Reason = declared.Reason
Cause = declared.Cause
Presence = declared.Presence
Preemption = declared.Preemption
Aspect = declared.Aspect
HEADER, MODULE, RECORD = map(
    np.dtype, (declared.HEADER_FIELDS, declared.MODULE_FIELDS, declared.RECORD_FIELDS))
MAGIC, VERSION = declared.MAGIC, declared.FORMAT_VERSION
IDLE, PRIMORDIAL = declared.IDLE_ID, declared.PRIMORDIAL_ID
JOINABLE, COROUTINE = declared.JOINABLE_FLAG, declared.COROUTINE_FLAG
FOREVER = declared.NO_TIMEOUT
PRESENCES = declared.PRESENCES
REPEATED = declared.REPEATED_FLAG
CONNECTING = declared.CONNECTING_FLAG
MOST_CALLERS = declared.MOST_CALLERS
TEXT_PER_RECORD = RECORD["a"].itemsize + RECORD["b"].itemsize
RECORDS_PER_TEXT = declared.LONGEST_TEXT // TEXT_PER_RECORD

# Their `b` is a call site.
SITED = (Kind.CREATE, Kind.PARK, Kind.PRESENT, Kind.OBJECT, Kind.PREEMPT, Kind.WORK, Kind.LOAD,
         Kind.STORE, Kind.CALL)


def present_detail(presence: int, reason: int) -> int:
    """The `detail` of a `present` record."""
    return presence + PRESENCES * reason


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
    """The text that begins in the record at `index`, or as much of it as the trace holds."""
    size = int(records["size"][index])
    pieces = records[index:index + min(-(-size // TEXT_PER_RECORD), RECORDS_PER_TEXT)].tobytes()
    text = b""
    for offset in range(0, len(pieces), RECORD.itemsize):
        if offset and records["kind"][index + offset // RECORD.itemsize] != Kind.TEXT:
            break
        text += pieces[offset + RECORD.itemsize - TEXT_PER_RECORD:offset + RECORD.itemsize]
    return text[:size].decode(errors="replace")
