"""What the source calls a start function or a lock, by the rules of the trace tools."""

import os
import re
from contextlib import suppress
from functools import cache

import gdb

from weft.debugger import machine
from weft.sources import is_users_file
from weft.symbols import array_lengths, is_lambda, part_of, spellings

_DEEPEST = 8 << 20  # Of the OS's stack.


def _symbol(address: int) -> str:
    return re.sub(r"\.\w+", "", machine.symbol_at(address))  # C's static local is `lock.0`.


def _variable(address: int) -> str:
    name, _, into = _symbol(address).partition("+")
    offset = int(into or 0)
    for spelt in spellings(name):
        with suppress(gdb.error, KeyError):  # It is not that, or is no array.
            elements = array_lengths(machine.quietly(f"output &{spelt}"))[address - offset]
            return part_of(name, offset, gdb.parse_and_eval(spelt).type.sizeof, elements)
    return _symbol(address)


def _functions_at(address: int) -> list[gdb.Symbol]:
    """Those that were inlined into one another here, innermost first."""
    found, block = [], gdb.block_for_pc(address)
    while block is not None:
        found += [block.function] * (block.function is not None)
        block = block.superblock
    return found


def _spell(source: gdb.Symtab, line: int) -> str:
    return f"{os.path.basename(source.filename)}:{line}"


def line_of(site: int) -> str:
    """'main.cpp:12' for a call site, or its address if no line is known."""
    place = gdb.find_pc_line(site - 1)
    if place.symtab is None:
        return hex(site)
    # gdb gives an inlined function the line that calls it.
    places = [place, *_functions_at(site - 1)[:-1]]
    users = next((each for each in places if is_users_file(each.symtab.fullname())), places[-1])
    return _spell(users.symtab, users.line)


def _first_line(function: int) -> str:
    """Of its own file: an optimised function may begin with something inlined from another."""
    for outermost in _functions_at(function)[-1:]:
        rows = [row for row in outermost.symtab.linetable() if row.pc >= function and row.line]
        if rows:
            return _spell(outermost.symtab, min(rows, key=lambda row: int(row.pc)).line)
    return hex(function)


@cache
def start_name(address: int) -> str:
    """A thread's function, or for a lambda its line."""
    if not address:  # A std::thread has none until it reaches the program's code.
        return ""
    name = _symbol(address)
    if "+" in name:  # The site that made the thread.
        return line_of(address)
    return _first_line(address) if not name or is_lambda(name) else name


def variable_for(address: int) -> str:
    """The global that is the object at this address, or else one that points to it."""
    if name := _variable(address):
        return name
    stack_end = machine.address_of("__libc_stack_end")
    if stack_end and 0 <= machine.read_word(stack_end, 8) - address < _DEEPEST:
        return ""  # A global that holds a local's address has most likely only stale bytes.
    # `info files` lists no sections in a forked child.
    sections = re.findall(r"(0x\w+)->(0x\w+) at \w+: \.(?:data|bss) ",
                          machine.quietly("maint info sections .data .bss"))
    for start, end in sorted({(int(start, 16), int(end, 16)) for start, end in sections}):
        found = gdb.selected_inferior().search_memory(start, end - start,
                                                      address.to_bytes(8, "little"))
        if found is not None:
            return _variable(found)
    return ""
