"""Reads what the coro layer keeps for threads that take turns on a stack."""

import gdb

from weft.debugger.records import PRIVATE, at, member
from weft.trace.declared import PRIMORDIAL_ID


def shared_stack(record: gdb.Value) -> gdb.Value | None:
    """A thread's SharedStack. Any other thread but the primordial has its record on its stack."""
    stack = record["stack"]
    own = int(stack["low"]) <= int(record.address) < int(stack["high"])
    if own or record["id"] == PRIMORDIAL_ID:
        return None
    return at(stack, PRIVATE + "SharedStack")


def is_evicted(record: gdb.Value) -> bool:
    """Whether its frames are not on its stack now."""
    stack = shared_stack(record)
    return stack is not None and int(stack["occupant"]) != int(record.address)


def saved_frames(record: gdb.Value) -> int:
    """Where an evicted thread's frames are."""
    return int(at(record.address, PRIVATE + "SharedThread")["saved"])


def of_stack_set(scheduler: gdb.Value, name: str) -> gdb.Value | None:
    """A member of the StackSet that the current thread is on, if it is on one."""
    stack = shared_stack(scheduler["current"].dereference())
    return None if stack is None else member(int(stack["set"]), PRIVATE + "StackSet", name)


def mover_slot(scheduler: gdb.Value) -> int | None:
    """Where the mover of the current thread's shared stacks keeps its stack pointer."""
    mover = of_stack_set(scheduler, "mover")
    return None if mover is None else int(mover.address)
