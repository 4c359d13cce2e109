"""Finds the kernel's thread_local variables, which gdb cannot always do by itself."""

import re

import gdb

from weft.debugger import machine
from weft.debugger.records import at
from weft.errors import WeftError

_SCHEDULER = "weft::scheduler"


def _search_near_thread_pointer() -> gdb.Value | None:
    """Without libthread_db, as under qemu, gdb cannot find a thread_local. But they all lie near
    the thread pointer, and a started scheduler has this pointer to itself, and thread 1."""
    model = at(0, "weft::Scheduler")
    pointer = int(model["primordial"]["stack"].address)
    target = int(model["primordial_stack"].address)
    centre = machine.register(machine.machine().thread_pointer) & ~0xfff
    for page in sorted(range(max(centre - 0x20000, 0), centre + 0x20000, 0x1000),
                       key=lambda page: abs(page - centre)):
        try:
            words = memoryview(machine.read(page, 0x1000)).cast("Q")
        except gdb.MemoryError:
            continue
        for index, word in enumerate(words):
            if word - target == page + 8 * index - pointer:
                found = at(word - target, "weft::Scheduler")
                if found["current"] and found["primordial"]["id"] == 1:
                    return found
    return None


def find_scheduler() -> gdb.Value | None:
    """The selected OS thread's scheduler, if it has started one."""
    try:
        symbol = gdb.lookup_global_symbol(_SCHEDULER)
        if symbol is None:
            return None
        scheduler = symbol.value(gdb.newest_frame())
        return scheduler if scheduler["current"] else None
    except gdb.error:
        return _search_near_thread_pointer()


def _thread_local_offset(name: str) -> int:
    with machine.setting("language", "c++"):
        found = re.search(r"at offset (0x[0-9a-f]+|0)", machine.quietly(f"info address {name}"))
    if not found:
        raise WeftError(f"gdb cannot find {name}")
    return int(found[1], 0)


def find_idle(scheduler: gdb.Value) -> gdb.Value:
    """The weft::Idle of the OS thread that has this scheduler."""
    distance = _thread_local_offset("weft::idle") - _thread_local_offset(_SCHEDULER)
    return at(int(scheduler.address) + distance, "weft::Idle")
