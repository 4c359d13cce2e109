"""Shows gdb an evicted thread's frames at the addresses they came from, without writing them there.

Pointing the stack and frame pointers at the copy would not be enough: a reference to a local, or
a short std::string, would still lead to the stack, where another thread's frames are now.

With `trust-readonly-sections`, gdb reads a read-only section from its file and not from the
process. So gdb is given a nameless ELF file, with one section for each power of two. To
show a thread, sections that add up to its copy are filled with it and moved over its stack.
"""

import os
import struct
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

import gdb

from weft.debugger import machine
from weft.debugger.threads import Thread
from weft.errors import WeftError

_SIZES = [1 << power for power in range(3, 31)]  # The file is all holes, and so takes no room.
_CONTENTS = 1 << 16  # A section of n bytes starts n bytes after this.
_NOWHERE = 0x7f << 48  # No process has addresses here. aarch64 would ignore a higher byte.
_HEADER, _SECTION = struct.Struct("<16sHHIQQQIHHHHHH"), struct.Struct("<IIQQQQIIQQ")
_EXECUTABLE, _PROGBITS, _STRTAB, _ALLOC = 2, 1, 3, 2


def _headers() -> bytes:
    names, table = b"\0", bytes(_SECTION.size)
    for size in _SIZES:
        table += _SECTION.pack(len(names), _PROGBITS, _ALLOC, _NOWHERE + size, _CONTENTS + size,
                               size, 0, 0, 1, 0)
        names += f".weft{size}\0".encode()
    table += _SECTION.pack(0, _STRTAB, 0, 0, _HEADER.size + len(table) + _SECTION.size, len(names),
                           0, 0, 1, 0)
    return _HEADER.pack(b"\x7fELF\2\1\1", _EXECUTABLE, 0, 1, 0, 0, _HEADER.size, 0, _HEADER.size,
                        0, 0, _SECTION.size, len(_SIZES) + 2, len(_SIZES) + 1) + table + names


@cache
def _file() -> int:
    file, name = tempfile.mkstemp(prefix="weft-")
    os.unlink(name)
    os.write(file, _headers())
    os.ftruncate(file, _CONTENTS + 2 * _SIZES[-1])
    os.utime(file, (0, 0))
    return file


def load() -> None:
    """Give gdb the file. Best done early: at a breakpoint with several locations, it makes gdb 13
    lose track of which was hit, and warn about that after every command."""
    path = f"/proc/self/fd/{_file()}"
    if not any(objfile.username == path for objfile in gdb.objfiles()):
        machine.quietly(f"add-symbol-file -readnever {path}")


def _move(size: int, address: int) -> None:
    machine.quietly(f"section .weft{size} {address:#x}")


@contextmanager
def in_place(thread: Thread) -> Iterator[None]:
    """While this lasts, gdb finds the thread's own frames on its stack."""
    with ExitStack() as undo:
        if thread.copy:
            load()
            undo.enter_context(machine.setting("trust-readonly-sections", "on"))
            data, done = thread.read_stack(thread.saved_sp, thread.high - thread.saved_sp), 0
            for size in (size for size in _SIZES if len(data) & size):
                os.pwrite(_file(), data[done:done + size], _CONTENTS + size)
                _move(size, thread.saved_sp + done)
                undo.callback(_move, size, _NOWHERE + size)
                done += size
            os.utime(_file(), (0, 0))  # Or `run` would load it again.
            _drop_read_buffer(len(data))
            if machine.read(thread.saved_sp, len(data)) != data:
                raise WeftError(f"gdb {gdb.VERSION} cannot show the frames of {thread.label}, "
                                "which is evicted")
        yield


def _drop_read_buffer(in_use: int) -> None:
    """gdb reads the file through stdio, which may hold the last thread's bytes."""
    far = next(size for size in reversed(_SIZES) if not in_use & size)
    machine.read(_NOWHERE + far + far // 2, 1)
