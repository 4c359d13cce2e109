"""Opens the files of a run, and reads their records oldest first."""

import os
import stat
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from weft import progress
from weft.errors import WeftError
from weft.text import count
from weft.trace.declared import GENERATION_BITS, UNKNOWN_LINEAGE
from weft.trace.format import (HEADER, MAGIC, MODULE, PRESENCES, RECORD, REPEATED, VERSION, Array,
                               Aspect, Cause, Kind, Preemption, Presence, Reason, byte_table,
                               present_detail)
from weft.trace.sites import Sites
from weft.trace.wrappers import see_past_wrappers

_LARGEST_DETAIL = byte_table({
    Kind.PARK: max(Reason), Kind.WAKE: max(Cause), Kind.EXIT: 1, Kind.POLL_BEGIN: 1,
    Kind.OBJECT: max(Reason), Kind.ACQUIRE: max(Reason), Kind.RELEASE: max(Reason),
    Kind.PREEMPT: max(Preemption), Kind.OWNER: max(Reason), Kind.LABEL: max(Aspect) + REPEATED,
    Kind.PRESENT: present_detail(max(Presence), max(Reason))}, default=255)


def _child(header: np.void, number: int) -> str | None:
    lineage = int(header["lineage"])
    # Format 1 does not say, which matters once a run has several files.
    if lineage == UNKNOWN_LINEAGE or header["version"] == 1 and (number or header["siblings"]):
        return None
    forks = (lineage >> shift & 2**GENERATION_BITS - 1 for shift in range(0, 64, GENERATION_BITS))
    return ".".join(reversed([str(fork) for fork in forks if fork]))


class TraceFile:
    """One scheduler's file. Opening reads only the header, so it costs the same at any size.

    Events are numbered from the first one ever written; the file holds `first` up to `stop`.
    """

    def __init__(self, path: Path, number: int = 0) -> None:
        self.path = path
        self.number = number  # 0 for FILE, n for FILE.n.
        self.notes: list[str] = []  # What is missing from it, in words.
        self.opened_at = time.monotonic_ns()  # On the same clock as a live trace.
        header = self._read_header()
        self.run, self.siblings = int(header["run"]), int(header["siblings"])
        self.pid, self.tid = int(header["pid"]), int(header["tid"])
        # Which forks made it: '2.1' is the first child of the second. None if that is not known.
        self.child = _child(header, number)
        self.virtual_clock = bool(header["virtual_clock"])
        self._offset, self._capacity = int(header["records_offset"]), int(header["capacity"])
        modules, written = int(header["modules"]), int(header["count"])
        if self._offset < HEADER.itemsize + modules * MODULE.itemsize:
            raise self._error("is corrupt: its records overlap its header")
        if not 0 < self._capacity < 2**56 or written >= 2**62:
            raise self._error("is corrupt: its header gives an impossible size")
        self.sites = Sites(np.fromfile(path, MODULE, modules, offset=HEADER.itemsize))
        self.first, self.stop = self._surviving(written)
        self.live = self._has_writer()
        self.unfinished = self.live or self.stop < written
        if self.first:
            self.notes.append(f"{path} wrapped: its oldest {count(self.first, 'event')} are lost "
                              "(WEFT_TRACE_SIZE sets how much is kept)")
        if self.stop < written:
            self.notes.append(f"{path} is cut off: its last "
                              f"{count(written - self.stop, 'event')} cannot be read")
        if self.live:
            self.notes.append(f"{path} is still being written: this is the trace so far")

    def read(self, first: int, stop: int) -> tuple[int, Array]:
        """Events `first` up to `stop`, and the number of the first one returned.

        That number is larger than `first` if the program has since overwritten some of them.
        """
        # A copy, not a mapping: the program may overwrite the ring, or truncate the file.
        records = np.empty(stop - first, RECORD)
        with self.path.open("rb") as file:
            done = 0
            while done < len(records):
                slot = (first + done) % self._capacity
                piece = records[done:done + self._capacity - slot].view(np.uint8)
                file.seek(self._offset + slot * RECORD.itemsize)
                if file.readinto(piece.data) < len(piece):
                    raise self._error("shrank while it was being read")
                done += len(piece) // RECORD.itemsize
        header = self._read_header()
        if header["run"] != self.run:
            raise self._error("was replaced by another run while it was being read")
        overwritten = min(max(self._oldest(int(header["count"])) - first, 0), len(records))
        note = f"{self.path} lost more of its oldest events while it was being read"
        if overwritten and note not in self.notes:
            self.notes.append(note)
        first, records = first + overwritten, records[overwritten:]
        for part in progress.chunks("reading", len(records)):
            overlap = max(part.start - 1, 0)
            self._check(first + overlap, records[overlap:part.stop])
        if self.sites.wrappers or (records["kind"] == Kind.CALLER).any():
            see_past_wrappers(records, self.sites)
        return first, records

    def batches(self, size: int, overlap: int = 0) -> Iterator[tuple[int, int, Array]]:
        """The whole file as (first event, how many, records), each with `overlap` more records."""
        for start in range(self.first, self.stop, size):
            stop = min(start + size, self.stop)
            first, records = self.read(start, min(stop + overlap, self.stop))
            if first < stop:
                yield first, stop - first, records

    def start_time(self) -> int | None:
        """The time of the oldest event, if there is one."""
        return next((int(records["time"][0]) for _, _, records in self.batches(4096)), None)

    def os_state(self) -> str:
        """The letter by which Linux says what a live trace's OS thread is doing, or ''."""
        try:
            status = Path(f"/proc/{self.pid}/task/{self.tid}/stat").read_bytes()
        except OSError:
            return ""
        return status.rpartition(b") ")[2][:1].decode()

    def _error(self, problem: str) -> WeftError:
        return WeftError(f"{self.path} {problem}")

    def _read_header(self) -> np.void:
        try:
            if not stat.S_ISREG(self.path.stat().st_mode):
                raise self._error("is not a regular file")
            with self.path.open("rb") as file:
                data = file.read(HEADER.itemsize)
        except OSError as error:
            raise WeftError(f"cannot read {self.path}: {error.strerror}") from error
        if not data:
            raise self._error("is empty")
        if not MAGIC.startswith(data[:len(MAGIC)]):
            raise self._error("is not a Weft trace; record one with WEFT_TRACE=FILE")
        if len(data) < HEADER.itemsize:
            raise self._error("is cut off inside its header")
        header: np.void = np.frombuffer(data, HEADER)[0]
        if header["version"] > VERSION:
            raise self._error(f"has format version {header['version']}, newer than this tool's "
                              f"{VERSION}; it needs a newer Weft")
        if header["version"] == 0:
            raise self._error("is corrupt: its format version is 0")
        return header

    def _oldest(self, written: int) -> int:
        """The oldest intact event. In a full ring, the next slot may be half overwritten."""
        return max(written - self._capacity + 1, 0)

    def _surviving(self, written: int) -> tuple[int, int]:
        """The unbroken range of events that the file holds."""
        slots = max(self.path.stat().st_size - self._offset, 0) // RECORD.itemsize
        first = self._oldest(written)
        if slots >= min(written, self._capacity):
            return first, written
        # The file's end is missing. The newest events are those in its first slots.
        in_first_slot = (written - 1) // self._capacity * self._capacity
        return max(first, in_first_slot), max(first, min(in_first_slot + slots, written))

    def _has_writer(self) -> bool:
        """Whether the traced process is alive and still has this very file mapped."""
        try:
            maps = Path(f"/proc/{self.pid}/maps").read_bytes()
        except OSError:
            return False
        return b" " + os.fsencode(self.path.resolve()) + b"\n" in maps

    def _check(self, first: int, records: Array) -> None:
        kind, detail, stamp = (records[field].copy() for field in ("kind", "detail", "time"))
        problems = {
            "is of no known kind": (kind == 0) | (kind > max(Kind)),
            "has an impossible detail": (detail > _LARGEST_DETAIL.take(kind))
            | ((kind == Kind.PRESENT) & (detail % PRESENCES > max(Presence))),
            "has an impossible time": stamp >= 2**62,
            "goes back in time": np.append(False, stamp[1:] < stamp[:-1]),
            "switches to an impossible thread": (kind == Kind.SWITCH) & (records["a"] >= 2**32),
        }
        for problem, bad in problems.items():
            if bad.any():
                raise self._error(f"is corrupt: event {first + int(bad.argmax())} {problem}")


def open_run(path: str | os.PathLike[str]) -> list[TraceFile]:
    """The file at `path`, then its siblings. A sibling that cannot be used becomes a note."""
    main = TraceFile(Path(path))
    files = [main]
    # List the folder instead of counting up to `siblings`, which a damaged header may overstate.
    prefix = main.path.name + "."
    suffixes = [name.removeprefix(prefix) for name in os.listdir(main.path.parent)
                if name.startswith(prefix)] if main.siblings else []
    numbers = sorted({int(suffix) for suffix in suffixes
                      if suffix.isdecimal() and 0 < int(suffix) <= main.siblings})
    for number in numbers:
        try:
            sibling = TraceFile(Path(f"{main.path}.{number}"), number)
            if sibling.run != main.run:
                raise WeftError(f"{sibling.path} belongs to another run")
            files.append(sibling)
        except WeftError as error:
            main.notes.append(f"process {number} is left out: {error}")
    if len(numbers) < main.siblings:
        main.notes.append(f"{count(main.siblings - len(numbers), 'file')} of this run "
                          f"({main.path}.N) cannot be found")
    if all(file.first == file.stop for file in files):
        raise WeftError(f"{main.path} " + ("is cut off before its first event"
                        if main.unfinished and not main.live else "holds no events"))
    return [file for file in files if file is main or file.first < file.stop]


def origin(files: list[TraceFile]) -> int:
    """The time that every view calls zero: that of the run's oldest event."""
    return min((start for file in files if (start := file.start_time()) is not None), default=0)
