"""The threads of a program with no scheduler, such as the first steps of the course.

These keep their stacks in a global array `stacks`, and their stack pointers in `saved_sp` or, if
they save and restore, at the start of each of their `buffers`.
"""

from functools import cached_property

import gdb

from weft.debugger import machine
from weft.debugger.threads import CONTEXT, Program, Thread, stack_pointer

_FAR = 1 << 20  # Further than this from a saved stack pointer is another stack.


def _global(name: str, code: int) -> gdb.Value | None:
    symbol = gdb.lookup_global_symbol(name) or gdb.lookup_static_symbol(name)
    found = symbol is not None and symbol.type and symbol.type.strip_typedefs().code == code
    return symbol.value() if symbol and found else None


def global_number(name: str) -> int | None:
    """The value of a global integer, if there is one."""
    value = _global(name, gdb.TYPE_CODE_INT)
    return None if value is None else int(value)


def _global_array(name: str) -> list[gdb.Value]:
    array = _global(name, gdb.TYPE_CODE_ARRAY)
    return [] if array is None else [array[n] for n in range(array.type.range()[1] + 1)]


class ByHand(Program):
    """Thread n is whatever `saved_sp[n]` points at."""

    @cached_property
    def _stacks(self) -> list[tuple[int, int]]:
        return [(int(each.address), int(each.address) + each.type.sizeof)
                for each in _global_array("stacks")]

    def _stack_around(self, sp: int) -> tuple[int, int]:
        return next(((low, high) for low, high in self._stacks if low < sp <= high), (0, 0))

    @cached_property
    def _all(self) -> list[Thread]:
        threads = []
        for number, slot in enumerate(_global_array("saved_sp") or _global_array("buffers")):
            sp = machine.read_word(int(slot.address), machine.machine().word)
            threads.append(Thread(number, "", "stopped" if sp else "unused", int(slot.address), sp,
                                  *self._stack_around(sp)))
        here, current = self._stack_around(stack_pointer()), global_number("current")
        # Until its first switch main has no saved stack pointer. It is thread 1 by convention.
        if running := [thread for thread in threads if (thread.low, thread.high) == here]:
            min(running, key=lambda thread: (not thread.saved_sp, thread.id != current,
                                             thread.id != 1)).state = "running"
        return threads

    @property
    def threads(self) -> list[Thread]:
        return [thread for thread in self._all if thread.state != "unused"]

    @property
    def on_processor(self) -> Thread | None:
        return next((thread for thread in self._all if thread.state == "running"), None)

    def owner_of(self, slot: int) -> Thread | None:
        return next((thread for thread in self._all if thread.slot == slot), None)

    def current(self) -> Thread | None:
        """The thread that the global `current` names."""
        return next((each for each in self._all if each.id == global_number("current")), None)

    def waits_for(self, thread: Thread) -> str:
        return "a switch to it" if thread.state == "stopped" else ""


def global_contexts() -> list[gdb.Symbol]:
    """The globals of type weft::Context in the file that has main."""
    main = gdb.lookup_global_symbol("main")
    found = [symbol for block in (main.symtab.global_block(), main.symtab.static_block())
             for symbol in block if symbol.is_variable and symbol.type.tag == "weft::Context"]
    return sorted(found, key=lambda symbol: (symbol.line, int(symbol.value().address)))


class Contexts(ByHand):
    """A program that has the context layer, but no threads yet. Each global Context is one."""

    @cached_property
    def _all(self) -> list[Thread]:
        threads = []
        for number, symbol in enumerate(global_contexts(), 1):
            sp = symbol.value()["stack_pointer"]
            threads.append(Thread(number, symbol.name, "stopped" if sp else "unused",
                                  int(sp.address), int(sp), kind=CONTEXT))
        # Nothing says where their stacks are, so go by the nearest, or by one never yet saved.
        here = stack_pointer()
        min(threads, key=lambda thread: abs(thread.saved_sp - here) if thread.saved_sp
            else _FAR).state = "running"
        return threads
