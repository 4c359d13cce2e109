"""Finds the switch of a program that has written its own, under a name of its own."""

import re
from functools import cache
from itertools import takewhile

import gdb

from weft.debugger import machine
from weft.debugger.instructions import leaves, sp_change

_CANDIDATE = re.compile(r"\] [tT] \w+ (\w*[sS]wi?tch\w*) ")
_EPILOGUES = re.compile(r"mov %[re]bp,|mov sp, x29")  # Any function may do these.


def _changes_stacks(name: str) -> bool:
    address = machine.address_of(name)
    if address is None or gdb.solib_name(address):
        return False
    code = takewhile(lambda text: not leaves(text),
                     (text for _, text in machine.disassemble(address, 40)))
    return any(text.startswith("mov") and not _EPILOGUES.match(text)
               and sp_change(text, machine.machine().word) is None for text in code)


@cache
def _search(_program: str | None) -> str | None:
    # `info functions` would leave out assembly that is written inside a C file.
    names = _CANDIDATE.findall(machine.quietly("maintenance print msymbols"))
    return next((name for name in names if _changes_stacks(name)), None)


def own_switch() -> str | None:
    """A function with "switch" or "swtch" in its name that gives the stack pointer a new value."""
    return _search(gdb.current_progspace().filename)
