"""The x-ray's words for registers and places."""

from weft.debugger import machine, slots
from weft.debugger.instructions import SP
from weft.debugger.layout import STACK_POINTER


def where(address: int) -> str:
    """'ping at main.cpp:12', or as much of that as is known."""
    function, line = machine.symbol_at(address).partition("+")[0], slots.source_line(address)
    return f"{function} at {line}" if function and line else function or f"{address:#x}"


def named(what: str) -> str:
    """'rbx', 'the return address'."""
    if what in SP:
        return f"the {STACK_POINTER}"
    return f"the {what}" if " " in what else what


def listed(names: list[str]) -> str:
    """'rbx, rbp and r12'."""
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
