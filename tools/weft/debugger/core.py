"""`weft gcore`: a core file that has the threads' stacks in it.

Since Linux 6.13 the guards lie inside the mapping that holds the stacks. gdb's own gcore gives up
on a mapping at the first page that it cannot read, and leaves zeros for all of it.
"""

import struct
from bisect import bisect
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import gdb

from weft.debugger import machine
from weft.debugger.threads import Program, stack_pointer

_PAGE = 4096  # Real pages are multiples of this.
_MOST_UNBOUNDED = 1 << 20
_SEGMENT, _LOAD = struct.Struct("<IIQQQQQQ"), 1


def _segments(file: BinaryIO) -> list[tuple[int, int, int]]:
    """The address, size and file offset of each piece of memory."""
    table, sections, count = struct.unpack("<32xQQ8xH", file.read(58))
    if count == 0xffff:  # Too many for the header, so the first section holds the number.
        file.seek(sections)
        count, = struct.unpack("<44xI", file.read(48))
    file.seek(table)
    return sorted((address, size, offset) for kind, _, offset, address, _, size, _, _
                  in _SEGMENT.iter_unpack(file.read(count * _SEGMENT.size)) if kind == _LOAD)


def _pages_in_use(program: Program) -> Iterator[tuple[int, bytes]]:
    spans = [(thread.saved_sp, thread.high) for thread in program.threads
             if thread.low <= thread.saved_sp < thread.high and not thread.copy]
    spans += [(thread.high - 1, thread.high) for thread in program.threads if thread.high]
    running = program.on_processor
    for sp in (machine.register("sp"), stack_pointer()):  # They differ in a signal handler.
        known = running is not None and running.low <= sp < running.high
        end = running.high if running and known else sp + _MOST_UNBOUNDED
        spans += [(sp - _PAGE, sp), (sp, end)]  # A function may keep locals just below it.
    if running and running.high:
        spans.append((max(running.low, min(stack_pointer(), running.high)), running.high))
    for low, high in spans:
        for page in range(low - low % _PAGE, high, _PAGE):
            try:
                yield page, machine.read(page, _PAGE)
            except gdb.MemoryError:
                break


def save(program: Program, path: Path) -> None:
    """Run gcore, and fill in the stacks."""
    machine.quietly(f"gcore {path}")
    if machine.machine().word != 8:  # Only a hand-built step, and those have no guards.
        return
    with open(path, "r+b") as file:
        segments = _segments(file)
        for page, data in _pages_in_use(program):
            address, size, offset = segments[bisect(segments, (page + 1, 0, 0)) - 1]
            if address <= page < address + size:
                file.seek(offset + page - address)
                file.write(data)
