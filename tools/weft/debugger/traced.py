"""The threads of a learner's own kernel, as its trace calls have described them."""

from functools import cached_property

import gdb

from weft.debugger import machine
from weft.debugger.threads import CONTEXT, Program, Thread, stack_pointer

_IDLE = 0
_NEAR = 4096  # As close as this to where the last switch was announced is on the same stack.


def is_traced() -> bool:
    """Whether the program has tools/course/project/harness/kernel_trace.cpp in it."""
    return gdb.lookup_global_symbol("traced_kernel") is not None


class Traced(Program):
    """Nothing says where the idle thread is saved, so it is listed only while it runs."""

    def __init__(self) -> None:
        self._kernel = gdb.lookup_global_symbol("traced_kernel").value()
        self._ends = int(self._kernel["from"]), int(self._kernel["to"])
        has_left = abs(stack_pointer() - int(self._kernel["from_stack"])) > _NEAR
        self._running = self._ends[has_left]

    def _thread(self, number: int, name: str, slot: int, ended: bool = False) -> Thread:
        state = "running" if number == self._running else "ended" if ended else "stopped"
        sp = machine.read_word(slot, machine.machine().word) if slot and not ended else 0
        return Thread(number, name or f"thread {number}", state, slot, sp, kind=CONTEXT)

    @cached_property
    def _all(self) -> list[Thread]:
        table = self._kernel["threads"]
        entries = (table[number] for number in range(table.type.range()[1] + 1))
        made = [self._thread(number, entry["name"].string(errors="replace").partition("\0")[0],
                             int(entry["saved_sp"]), bool(entry["ended"]))
                for number, entry in enumerate(entries) if entry["saved_sp"]]
        if not made:  # st_init has yet to announce its caller
            return [self._thread(self._running, "main", 0)]
        return [self._thread(_IDLE, "idle", 0), *made] if self._running == _IDLE else made

    @property
    def threads(self) -> list[Thread]:
        return [thread for thread in self._all if thread.state != "ended"]

    @property
    def on_processor(self) -> Thread | None:
        return next((thread for thread in self.threads if thread.state == "running"), None)

    def owner_of(self, slot: int) -> Thread | None:
        idle = self._thread(_IDLE, "idle", slot) if _IDLE in self._ends else None
        return next((thread for thread in reversed(self._all) if thread.slot == slot), idle)

    def waits_for(self, thread: Thread) -> str:
        return "a switch to it" if thread.state == "stopped" else ""
